; The hints are LLVM's MemorySSA, and follow your typing.
; Hover over a load to see which write it depends on, and why.
; Then make %b `ptr noalias %b`, and watch the load's hint.

define i32 @sum(ptr %a, ptr %b, i1 %flag) {
entry:
  %tmp = alloca i32
  store i32 1, ptr %a
  br i1 %flag, label %then, label %join

then:
  store i32 2, ptr %b
  br label %join

join:
  store i32 3, ptr %tmp
  %x = load i32, ptr %a
  %y = load i32, ptr %tmp
  %sum = add i32 %x, %y
  ret i32 %sum
}
