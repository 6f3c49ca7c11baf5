MemorySSA for function: count
define i32 @count(ptr %total, ptr noalias %flag, i1 %more) {
entry:
; 1 = MemoryDef(liveOnEntry)
  store i32 0, ptr %total, align 4
  br label %loop

loop:                                             ; preds = %loop, %entry
; 4 = MemoryPhi({entry,1},{loop,2})
; 2 = MemoryDef(4)
  store volatile i8 1, ptr %flag, align 1
  br i1 %more, label %loop, label %exit

exit:                                             ; preds = %loop
; 5 = MemoryDef(2)
  store i32 7, ptr %total, align 4
; MemoryUse(1)
  %result = load i32, ptr %total, align 4
  ret i32 %result
}
