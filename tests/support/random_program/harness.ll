; What every random program runs in. `@drive` calls a program on several inputs and on fresh memory.

@a = global [16 x i32] zeroinitializer, align 8
@b = global [16 x i32] zeroinitializer, align 8
@c = global [16 x i32] zeroinitializer, align 8
@private = global [16 x i32] zeroinitializer, align 8
@slot = global ptr @a
@exit = global [64 x i64] zeroinitializer, align 16
@read.format = constant [19 x i8] c"read %d %d %d %lu\0A\00"
@run.format = constant [19 x i8] c"run %d %d %lx %lx\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.experimental.noalias.scope.decl(metadata)

define void @report(i32 %seed, i32 %read, i32 %bytes, i64 %value) nounwind willreturn nosync memory(inaccessiblemem: readwrite) {
  call i32 (ptr, ...) @printf(ptr @read.format, i32 %seed, i32 %read, i32 %bytes, i64 %value)
  ret void
}

define i32 @peek(ptr captures(none) %p) nounwind willreturn memory(argmem: read) {
  %value = load i32, ptr %p
  ret i32 %value
}

define i32 @peek_slot() nounwind willreturn memory(read) {
  %p = load ptr, ptr @slot
  %value = load i32, ptr %p
  ret i32 %value
}

define void @poke(ptr captures(none) %p, i32 %value) nounwind willreturn nosync memory(argmem: write) {
  store i32 %value, ptr %p
  ret void
}

define void @poke_slot(i32 %value) {
  %p = load ptr, ptr @slot
  store i32 %value, ptr %p
  ret void
}

define void @publish(ptr %p) nounwind willreturn {
  store ptr %p, ptr @slot
  ret void
}

define void @leave_if(i1 %condition) nosync memory(inaccessiblemem: readwrite) {
  br i1 %condition, label %leave, label %stay
leave:
  call void @_longjmp(ptr @exit, i32 1)
  unreachable
stay:
  ret void
}

; Hashes an array into `%hash`, and clears it.
define i64 @drain(ptr %array, i64 %hash) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i64 [ %hash, %entry ], [ %added, %loop ]
  %at = getelementptr i32, ptr %array, i64 %index
  %word = load i32, ptr %at
  store i32 0, ptr %at
  %wide = zext i32 %word to i64
  %scaled = mul i64 %sum, 1000003
  %added = add i64 %scaled, %wide
  %next = add i64 %index, 1
  %more = icmp ult i64 %next, 16
  br i1 %more, label %loop, label %done
done:
  ret i64 %added
}

define i64 @attempt(ptr %program, i32 %run) {
  %spread = mul i32 %run, -1640531535
  %in = lshr i32 %spread, 12
  %bit0 = trunc i32 %run to i1
  %half = lshr i32 %run, 1
  %bit1 = trunc i32 %half to i1
  %x = select i1 %bit0, ptr @a, ptr @c
  %y = select i1 %bit1, ptr @a, ptr getelementptr (i32, ptr @c, i64 1)
  %third = urem i32 %run, 3
  %is_absent = icmp eq i32 %third, 0
  %maybe = select i1 %is_absent, ptr null, ptr @b
  %jumped = call i32 @_setjmp(ptr @exit)
  %is_first = icmp eq i32 %jumped, 0
  br i1 %is_first, label %start, label %left
start:
  %result = call i64 %program(ptr @private, ptr %x, ptr %y, ptr %maybe, i32 %in)
  ret i64 %result
left:
  ret i64 -1
}

define void @drive(ptr %program, i32 %seed) {
entry:
  br label %loop
loop:
  %run = phi i32 [ 0, %entry ], [ %next, %loop ]
  store ptr @a, ptr @slot
  %result = call i64 @attempt(ptr %program, i32 %run)
  %a = call i64 @drain(ptr @a, i64 0)
  %b = call i64 @drain(ptr @b, i64 %a)
  %c = call i64 @drain(ptr @c, i64 %b)
  %memory = call i64 @drain(ptr @private, i64 %c)
  call i32 (ptr, ...) @printf(ptr @run.format, i32 %seed, i32 %run, i64 %result, i64 %memory)
  %next = add i32 %run, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %done
done:
  ret void
}
