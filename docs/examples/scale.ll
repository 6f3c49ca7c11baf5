; void scale(struct view *restrict v, long n) { for (long i = 0; i < n; i++) v->data[i] *= *v->factor; }
define void @scale(ptr noalias %v, i64 %n) {
entry:
  %any = icmp sgt i64 %n, 0
  br i1 %any, label %loop, label %done

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %data = load ptr, ptr %v
  %field = getelementptr inbounds i8, ptr %v, i64 8
  %factor = load ptr, ptr %field
  %k = load i32, ptr %factor
  %cell = getelementptr inbounds i32, ptr %data, i64 %i
  %old = load i32, ptr %cell
  %new = mul i32 %old, %k
  store i32 %new, ptr %cell
  %next = add nuw nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  ret void
}
