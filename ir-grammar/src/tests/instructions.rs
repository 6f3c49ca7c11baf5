use expect_test::expect;

use super::{check, parse_clean};
use crate::AttachmentKind;

#[test]
fn memory() {
    check(
        r#"define void @f(ptr %p, i32 %n) {
          %a = alloca [2 x i16], i32 %n, align 16, addrspace(5)
          %b = load volatile i32, ptr %p, align 2
          %c = load atomic i32, ptr %p syncscope("one") acquire, align 4
          store i16 -1, ptr %p
          %d = atomicrmw volatile umax ptr %p, i32 1 release
          %e = cmpxchg weak ptr %p, i32 %b, i32 %c acq_rel monotonic, align 8
          fence seq_cst
          %g = va_arg ptr %p, double
          %h = getelementptr inbounds nuw {i8, i32}, ptr %p, i32 %n, i32 1
          %i = getelementptr i8, ptr %p, <2 x i64> zeroinitializer
          ret void
        }"#,
        expect![[r#"
            0:
              Alloca([2 x i16], 16) %n : ptr addrspace(5)
              Load(2, NotAtomic) volatile %p : i32
              Load(4, Acquire) %p : i32
              Store(2, NotAtomic) -1 %p : void
              AtomicRmw(4, Release) volatile %p 1 : i32
              CmpXchg(8, AcquireRelease) weak %p %b %c : { i32, i1 }
              Fence(SequentiallyConsistent) : void
              VaArg %p : double
              GetElementPtr({ i8, i32 }) nuw inbounds nusw %p %n 1 : ptr
              GetElementPtr(i8) %p (Null) : <2 x ptr>
              Return : void
        "#]],
    );
}

#[test]
fn arithmetic_vectors_and_aggregates() {
    check(
        "define void @f(i32 %n, <2 x float> %v, {i8, [2 x ptr]} %s) {
          %a = add nuw nsw i32 %n, 1
          %b = or disjoint i32 %a, u0xFF
          %c = icmp samesign ult i32 %a, %b
          %d = fcmp nnan olt <2 x float> %v, splat (float 1.0e+00)
          %e = zext nneg i32 %n to i64
          %f = select i1 %c, i8 255, i8 poison
          %g = fneg <2 x float> %v
          %h = freeze i32 undef
          %i = extractelement <2 x float> %v, i32 0
          %j = insertelement <2 x float> %v, float 0x3FF0000000000000, i32 1
          %k = shufflevector <2 x float> %v, <2 x float> %j, <3 x i32> <i32 0, i32 1, i32 poison>
          %l = extractvalue {i8, [2 x ptr]} %s, 1, 0
          %m = insertvalue {i8, [2 x ptr]} %s, i8 0, 0, !note !{}
          ret void
        }",
        expect![[r#"
            0:
              Binary(Add) nuw nsw %n 1 : i32
              Binary(Or) disjoint %a 255 : i32
              ICmp(Ult) samesign %a %b : i1
              FCmp(4) nnan %v (Constant) : <2 x i1>
              Cast(ZExt) nneg %n : i64
              Select %c -1 (Poison) : i8
              FNeg %v : <2 x float>
              Freeze (Undef) : i32
              ExtractElement %v 0 : float
              InsertElement %v (Constant) 1 : <2 x float>
              ShuffleVector %v %j (Constant) : <3 x float>
              ExtractValue([1, 0]) %s : ptr
              InsertValue([0]) %s 0 : { i8, [2 x ptr] }
              Return : void
        "#]],
    );
}

#[test]
fn control_flow_and_implicit_numbers() {
    check(
        r#"define i8 @f(i8, i1) {
          br i1 %1, label %3, label %"a b"
          %4 = phi i8 [%0, %2], [%5, %3], [%5, %3]
          add i8 %4, 1
          switch i8 %5, label %3 [ i8 0, label %3
                                   i8 1, label %9 ]
        "a\20b":
          indirectbr ptr blockaddress(@f, %9), [label %9, label %end]
        9:
          ret i8 0
        end:
          unreachable
        }"#,
        expect![[r#"
            2:
              Branch %1 ^3 ^"a b" : void
            3:
              Phi %0 %5 %5 ^2 ^3 ^3 : i8
              Binary(Add) %4 1 : i8
              Switch %5 0 1 ^3 ^3 ^9 : void
            "a b":
              IndirectBranch (Constant) ^9 ^end : void
            9:
              Return 0 : void
            end:
              Unreachable : void
        "#]],
    );
}

#[test]
fn calls() {
    check(
        r#"define void @f(ptr %p) {
          %a = tail call fastcc noundef i32 @g(ptr nonnull align 8 %p) #0
          %b = call i32 (ptr, ...) @printf(ptr %p, i32 %a)
          call void @g(ptr %p)
          call void %p() [ "deopt"(i32 %a), "empty"() ]
          call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
            #dbg_value(ptr %p, !1, !DIExpression(DW_OP_deref), !2)
          call void asm "nop", "~{memory}"()
          callbr void asm "", "!i"() to label %next [label %next]
        next:
          ret void
        }
        declare i32 @g(ptr)
        declare i32 @printf(ptr, ...)"#,
        expect![[r#"
            0:
              Tail() %p @g : i32
              Plain() %p %a @printf : i32
              Plain?() %p @g : void
              Plain?() %a %p : void
              Plain(memset) %p 0 4 0 @llvm.memset.p0.i64 : void
              Plain?() (InlineAssembly { touches_memory: true }) : void
              CallBranch?() (InlineAssembly { touches_memory: false }) ^next ^next : void
            next:
              Return : void
        "#]],
    );
}

#[test]
fn exceptions() {
    check(
        "define void @f() personality ptr @f {
          invoke void @f()
                  to label %dispatch unwind label %pad
        pad:
          %l = landingpad {ptr, i32}
                  cleanup
                  catch ptr null
          resume {ptr, i32} %l
        dispatch:
          %s = catchswitch within none [label %handler] unwind label %clean
        handler:
          %c = catchpad within %s [ptr null]
          catchret from %c to label %pad
        clean:
          %k = cleanuppad within none []
          cleanupret from %k unwind to caller
        }",
        expect![[r#"
            0:
              Invoke() @f ^dispatch ^pad : void
            pad:
              LandingPad (Null) : { ptr, i32 }
              Resume %l : void
            dispatch:
              CatchSwitch (Constant) ^clean ^handler : token
            handler:
              CatchPad %s (Null) : token
              CatchReturn %c ^pad : void
            clean:
              CleanupPad (Constant) : token
              CleanupReturn %k : void
        "#]],
    );
}

#[test]
fn constant_expressions_fold_as_in_llvm() {
    check(
        "@g = global [4 x i8] zeroinitializer
        define void @f() {
          store i8 0, ptr getelementptr inbounds (i8, ptr @g, i64 2)
          store i8 0, ptr getelementptr ([4 x i8], ptr @g, i64 0, i64 0)
          store i64 add (i64 ptrtoint (ptr @g to i64), i64 1), ptr inttoptr (i64 0 to ptr)
          ret void
        }",
        expect![[r#"
            0:
              Store(1, NotAtomic) 0 (GetElementPtr(i8) inbounds nusw @g 2) : void
              Store(1, NotAtomic) 0 @g : void
              Store(4, NotAtomic) (Binary(Add) (Cast(PtrToInt) @g) 1) (Null) : void
              Return : void
        "#]],
    );
}

#[test]
fn metadata_is_uniqued_unless_distinct_and_knows_what_it_lacks() {
    let function = parse_clean(
        "define void @f() {
          fence acquire, !noalias !0
          fence acquire, !noalias !1
          fence acquire, !noalias !2
          fence acquire, !noalias !3
          ret void
        }
        !0 = !{i8 1}
        !1 = !{i8 1}
        !2 = distinct !{i8 1}
        !3 = !{!{!9}}",
    );
    let nodes =
        function.instructions().map(|it| function.attached_node(it, AttachmentKind::NoAlias));
    let nodes: Vec<_> = nodes.flatten().collect();
    assert!(nodes[0] == nodes[1] && nodes[1] != nodes[2]);
    let incomplete: Vec<_> = nodes.iter().map(|&it| function.metadata[it].is_incomplete).collect();
    assert_eq!(incomplete, [false, false, false, true]);
}
