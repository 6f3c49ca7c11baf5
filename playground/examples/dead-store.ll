; The first store is dead: the second overwrites it, and %a escapes only later.
; Hover over it, and press Ctrl+. on it. Then pass %a to @escape before both.

declare void @opaque()
declare void @escape(ptr)

define void @f() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @opaque()
  store i32 2, ptr %a
  call void @escape(ptr %a)
  ret void
}
