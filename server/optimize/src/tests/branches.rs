use expect_test::expect;

use super::{check, module, optimized};
use crate::Pass;

#[test]
fn equal_loads_merge_and_keep_what_both_promise() {
    check(
        "Hoist",
        "e:
         br i1 %c, label %left, label %right
         left:
         %at = getelementptr inbounds nuw i8, ptr @a, i32 %n
         $0%x = load i32, ptr %at, align 4, !range !1, !noundef !0
         ret i32 %x
         right: store i32 0, ptr @b
         %same = getelementptr inbounds i8, ptr @a, i32 %n
         %y = load i32, ptr %same, align 2, !range !1
         ret i32 %y",
        &[
            ("ptr @b", "ptr %p"),
            ("store i32 0, ptr @b", "call void @may_exit()"),
            ("store i32 0, ptr @b", "br i1 %c, label %on, label %out  out: ret i32 0  on:"),
            ("%y = load", "%y = load volatile"),
            ("%at = ", "store i32 0, ptr %p  %at = "),
        ],
        expect![[r#"
            e:
            %at = getelementptr inbounds i8, ptr @a, i32 %n
            %x = load i32, ptr %at, align 2, !range !1
            br i1 %c, label %left, label %right
            left:
            ret i32 %x
            right: store i32 0, ptr @b
            ret i32 %x
            -- Line 8 may write its memory (not proved to be another object)
            -- Line 8 may keep it from running, and the address is not known to be dereferenceable
            -- Line 8 is in an arm that is not sure to do the same
            -- Line 8 is in an arm that is not sure to do the same
            -- Line 5 may write its memory (not proved to be another object)
        "#]],
    );
}

#[test]
fn past_a_call_that_may_not_return_only_a_harmless_load_rises() {
    check(
        "Hoist",
        "e:
         br i1 %c, label %left, label %right
         left:
         $0%x = load i32, ptr @a, !range !1
         ret i32 %x
         right: call void @may_exit()
         %y = load i32, ptr @a, !range !1
         ret i32 %y",
        &[("@a = global i32 0", "@a = global i8 0")],
        expect![[r#"
            e:
            %x = load i32, ptr @a
            br i1 %c, label %left, label %right
            left:
            ret i32 %x
            right: call void @may_exit()
            ret i32 %x
            -- Line 7 may keep it from running, and the address is not known to be dereferenceable
        "#]],
    );
}

#[test]
fn equal_stores_rise_past_nothing_that_could_tell() {
    check(
        "Hoist",
        "e:
         switch i32 %n, label %left [ i32 0, label %right ]
         left:
         $0store i32 1, ptr @a
         ret i32 0
         right: %x = load i32, ptr @b
         store i32 1, ptr @a
         ret i32 %x",
        &[
            ("ptr @b", "ptr %p"),
            ("right:", "right: store i32 2, ptr %p"),
            ("right:", "right: call void @may_exit()"),
            ("$0store i32 1", "$0store i32 2"),
        ],
        expect![[r#"
            e:
            store i32 1, ptr @a
            switch i32 %n, label %left [ i32 0, label %right ]
            left:
            ret i32 0
            right: %x = load i32, ptr @b
            ret i32 %x
            -- Line 7 may read the stored value (not proved to be another object)
            -- Line 7 may write its memory (not proved to be another object)
            -- Line 7 may keep it from running, and the move would invent a write
            -- Line 7 is in an arm that is not sure to do the same
        "#]],
    );
}

#[test]
fn all_that_is_built_on_equal_loads_rises_in_one_pass() {
    let text = module(
        "e:
         br i1 %c, label %left, label %right
         left:
         %l1 = load ptr, ptr %p
         %l2 = load i32, ptr %l1
         %l3 = add nuw nsw i32 %l2, %n
         store i32 %l3, ptr %q
         ret i32 %l3
         right:
         %r1 = load ptr, ptr %p
         %r2 = load i32, ptr %r1
         %r3 = add nsw i32 %n, %r2
         store i32 %r3, ptr %q
         ret i32 %r2",
    );
    let (after, report) = optimized(&text, &[Pass::GvnHoist]);
    expect![[r#"
        define i32 @f(ptr %p, ptr %q, i1 %c, i32 %n) {
        e:
        %l1 = load ptr, ptr %p
        %l2 = load i32, ptr %l1
        %l3 = add nsw i32 %l2, %n
        store i32 %l3, ptr %q
        br i1 %c, label %left, label %right
        left:
        ret i32 %l3
        right:
        ret i32 %l2
        5: gvn-hoist: hoist `%l1` from every arm of the branch in `%e`
        6: gvn-hoist: hoist `%l2` from every arm of the branch in `%e`
        7: gvn-hoist: hoist `%l3` from every arm of the branch in `%e`
        8: gvn-hoist: hoist the store from every arm of the branch in `%e`
    "#]]
    .assert_eq(&format!("{}{report}", after.split('}').next().unwrap()));
}

#[test]
fn the_arms_stores_merge_in_the_join() {
    check(
        "Merge",
        "e: br i1 %c, label %left, label %right
         left:
         $0store i32 1, ptr @a, align 4
         br label %join
         right:
         store i32 %n, ptr @a, align 1
         %x = load i32, ptr @b
         br label %join
         join:
         ret i32 0",
        &[
            ("ptr @b", "ptr %p"),
            ("%x = load i32, ptr @b", "store i32 0, ptr %p"),
            ("%x = load i32, ptr @b", "call void @may_exit()"),
            ("%n, ptr @a", "%n, ptr %p"),
            ("store i32 %n", "store volatile i32 %n"),
            ("store i32 %n", "store i8 0"),
        ],
        expect![[r#"
            e: br i1 %c, label %left, label %right
            left:
            br label %join
            right:
            %x = load i32, ptr @b
            br label %join
            join:
            %sink = phi i32 [ 1, %left ], [ %n, %right ]
            store i32 %sink, ptr @a, align 1
            ret i32 0
            -- Line 8 may read the stored value (not proved to be another object)
            -- Line 8 may write its memory (not proved to be another object)
            -- Line 8 may unwind or never finish, and the memory could then be seen
            -- Line 9 is in an arm that is not sure to do the same
            -- Line 7 is volatile or atomic
            -- Line 9 is in an arm that is not sure to do the same
        "#]],
    );
}

#[test]
fn an_address_that_each_arm_computes_follows_its_store() {
    check(
        "Merge",
        "e: br i1 %c, label %left, label %right
         left:
         %l = getelementptr inbounds i8, ptr %p, i32 4
         $0store i32 %n, ptr %l
         br label %join
         right:
         %r = getelementptr i8, ptr %p, i32 4
         store i32 %n, ptr %r
         br label %join
         join:
         ret i32 0",
        &[("store i32 %n, ptr %r", "store ptr %r, ptr %q  store i32 %n, ptr %r")],
        expect![[r#"
            e: br i1 %c, label %left, label %right
            left:
            br label %join
            right:
            br label %join
            join:
            %l = getelementptr i8, ptr %p, i32 4
            store i32 %n, ptr %l
            ret i32 0
            -- Line 8 computes an operand, and cannot move with it
        "#]],
    );
}
