; A pass has updated MemorySSA wrongly, and this is its dump.
; The load's annotation skips the store that writes its memory.

define i32 @f(ptr %p) {
entry:
; 1 = MemoryDef(liveOnEntry)
  store i32 7, ptr %p
; MemoryUse(liveOnEntry)
  %v = load i32, ptr %p
  ret i32 %v
}
