use expect_test::expect;

use super::{check, parse_clean};
use crate::AttachmentKind;

#[test]
fn typed_pointers_lose_their_pointee() {
    check(
        "@g = global i32 0
        define void @f(%unknown* %p, i8 addrspace(1)** %q, void (i8*)* %h) {
          %a = load i8 addrspace(1)*, i8 addrspace(1)** %q
          %b = bitcast %unknown* %p to i8*
          call void %h(i8* bitcast (i32* @g to i8*))
          ret void
        }",
        expect![[r#"
            0:
              Load(8, NotAtomic) %q : ptr addrspace(1)
              Cast(BitCast) %p : ptr
              Plain?() @g %h : void
              Return : void
        "#]],
    );
}

#[test]
fn intrinsics_get_the_meaning_that_llvm_22_gives_them() {
    check(
        "define void @f(i8* %p, <4 x float> %v) {
          %a = alloca i32
          %b = bitcast i32* %a to i8*
          call void @llvm.lifetime.start.p0i8(i64 4, i8* %b)
          call void @llvm.lifetime.end.p0i8(i64 4, i8* %p)
          call void @llvm.dbg.value(metadata i8* %p, metadata !1, metadata !DIExpression())
          call void @llvm.memcpy.p0i8.p0i8.i64(i8* %p, i8* %b, i64 4, i32 16, i1 false)
          call void @llvm.x86.sse.storeu.ps(i8* %p, <4 x float> %v)
          ret void
        }",
        expect![[r#"
            0:
              Alloca(i32, 4) : ptr
              Cast(BitCast) %a : ptr
              Plain(lifetime.start) %a @llvm.lifetime.start.p0i8 : void
              Dropped : void
              Dropped : void
              Plain(memcpy) %p %b 4 0 @llvm.memcpy.p0i8.p0i8.i64 : void
              Store(1, NotAtomic) %v %p : void
              Return : void
        "#]],
    );
}

#[test]
fn a_scalar_tbaa_tag_is_the_access_tag_of_its_type() {
    let function = parse_clean(
        "define void @f(ptr %p) {
          store i8 0, ptr %p, !tbaa !1
          store i8 0, ptr %p, !tbaa !2
          ret void
        }
        !0 = !{!\"root\"}
        !1 = !{!\"char\", !0}
        !2 = !{!1, !1, i64 0}",
    );
    let tags =
        function.instructions().filter_map(|it| function.attached_node(it, AttachmentKind::Tbaa));
    assert!(matches!(Vec::from_iter(tags)[..], [old, new] if old == new));
}
