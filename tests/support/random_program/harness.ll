; What every random program runs in. `@drive` calls a program on several inputs and on fresh memory.

@a = global [16 x i32] zeroinitializer, align 8
@b = global [16 x i32] zeroinitializer, align 8
@c = global [16 x i32] zeroinitializer, align 8
@private = global [16 x i32] zeroinitializer, align 8
@slot = global ptr @a
@address = global i64 0
@is_mapped = global i1 false
@turn = global i32 0
@job.pointer = global ptr null
@job.value = global i32 0
@resumed = global [4 x i64] zeroinitializer
@paused = global [4 x i64] zeroinitializer
@_ZTIi = external constant ptr
@exit = global [64 x i64] zeroinitializer, align 16
@read.format = constant [16 x i8] c"read %d %d %lu\0A\00"
@write.format = constant [10 x i8] c"write %d\0A\00"
@turn.format = constant [12 x i8] c"turn %d %d\0A\00"
@run.format = constant [19 x i8] c"run %d %d %lx %lx\0A\00"

declare i32 @printf(ptr, ...)
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn
declare noalias ptr @malloc(i64) nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @free(ptr allocptr captures(none)) nounwind willreturn allockind("free") "alloc-family"="malloc" memory(argmem: readwrite, inaccessiblemem: readwrite)
declare noalias ptr @calloc(i64, i64) nounwind willreturn allockind("alloc,zeroed") allocsize(0, 1) "alloc-family"="malloc" memory(inaccessiblemem: readwrite)
declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @munmap(ptr, i64)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @sem_init(ptr, i32, i32)
declare i32 @sem_post(ptr)
declare i32 @sem_wait(ptr)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.experimental.noalias.scope.decl(metadata)

attributes #0 = { nounwind willreturn nosync memory(inaccessiblemem: readwrite) }

define void @report_read(i32 %read, i32 %bytes, i64 %value) #0 {
  call i32 (ptr, ...) @printf(ptr @read.format, i32 %read, i32 %bytes, i64 %value)
  ret void
}

define void @report_write(i32 %write) #0 {
  call i32 (ptr, ...) @printf(ptr @write.format, i32 %write)
  ret void
}

define void @report_turn(i32 %cycle, i1 %is_natural, i64 %counter) #0 {
  %is_first = icmp eq i64 %counter, 0
  br i1 %is_first, label %done, label %again
again:
  %natural = zext i1 %is_natural to i32
  call i32 (ptr, ...) @printf(ptr @turn.format, i32 %cycle, i32 %natural)
  br label %done
done:
  ret void
}

define i32 @glance(ptr %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

define i32 @glance_slot() {
  %p = load ptr, ptr @slot
  %value = load i32, ptr %p
  ret i32 %value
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

define void @poke_spilled(ptr captures(none) %p, i32 %value) {
  %cell = alloca ptr
  store ptr %p, ptr %cell
  %same = load ptr, ptr %cell
  store i32 %value, ptr %same
  ret void
}

define void @poke_next(i32 %value, ...) {
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %p = va_arg ptr %list, ptr
  store i32 %value, ptr %p
  call void @llvm.va_end(ptr %list)
  ret void
}

define void @poke_lanes(<2 x ptr> %lanes, i32 %value) nounwind willreturn nosync memory(argmem: write) {
  %first = extractelement <2 x ptr> %lanes, i64 0
  %second = extractelement <2 x ptr> %lanes, i64 1
  store i32 %value, ptr %first
  store i32 %value, ptr %second
  ret void
}

define ptr @make(i8 %byte) {
  %object = call ptr @malloc(i64 32)
  call void @llvm.memset.p0.i64(ptr %object, i8 %byte, i64 32, i1 false)
  ret ptr %object
}

; It reads `%from` between its writes, and so notices if the two overlap.
define void @produce(ptr captures(none) %to, ptr captures(none) readonly %from) nounwind willreturn nosync memory(argmem: readwrite) {
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %to, align 4
  %value = load i64, ptr %from, align 4
  %half = getelementptr i8, ptr %to, i64 8
  store i64 %value, ptr %half, align 4
  ret void
}

define void @produce_or_throw(ptr captures(none) %to, i32 %value, i1 %throws) nosync memory(argmem: write, inaccessiblemem: readwrite) {
  store <4 x i32> <i32 5, i32 6, i32 7, i32 8>, ptr %to, align 4
  call ptr @throw_if(i1 %throws)
  store i32 %value, ptr %to
  ret void
}

define i32 @digest(ptr captures(none) readonly %p) nounwind willreturn memory(argmem: read) {
  %words = load <4 x i32>, ptr %p, align 4
  %scaled = mul <4 x i32> %words, <i32 3, i32 5, i32 7, i32 11>
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %scaled)
  ret i32 %sum
}

define i32 @consume(ptr byval([4 x i32]) align 4 %own) nounwind willreturn nosync memory(argmem: readwrite) {
  %sum = call i32 @digest(ptr %own)
  store volatile i32 -1, ptr %own
  ret i32 %sum
}

define ptr @throw_if(i1 %condition) nosync memory(inaccessiblemem: readwrite) {
  br i1 %condition, label %throw, label %stay
throw:
  call void @throw()
  unreachable
stay:
  ret ptr @a
}

define void @unmap(ptr %page) {
  call i32 @munmap(ptr %page, i64 4096)
  store i1 false, ptr @is_mapped
  ret void
}

define void @throw() noreturn {
  %thrown = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %thrown, ptr @_ZTIi, ptr null)
  unreachable
}

define void @catch(ptr %thrown) #0 {
  call ptr @__cxa_begin_catch(ptr %thrown)
  call void @__cxa_end_catch()
  ret void
}

define void @give(ptr %flag) nounwind willreturn memory(argmem: readwrite) {
  store atomic i32 1, ptr %flag release, align 4
  ret void
}

define i32 @inquire(ptr %flag) nounwind willreturn memory(argmem: readwrite) {
  %turn = load atomic i32, ptr %flag acquire, align 4
  ret i32 %turn
}

; Lets the second thread do its job. No program relies on the order that the semaphores give.
define void @take_turns() #0 {
  call i32 @sem_post(ptr @resumed)
  call i32 @sem_wait(ptr @paused)
  ret void
}

define ptr @second_thread(ptr %unused) {
entry:
  br label %wait
wait:
  call i32 @sem_wait(ptr @resumed)
  %turn = load atomic i32, ptr @turn acquire, align 4
  %has_job = icmp eq i32 %turn, 1
  br i1 %has_job, label %work, label %done
work:
  %pointer = load ptr, ptr @job.pointer
  %value = load i32, ptr @job.value
  store i32 %value, ptr %pointer
  store atomic i32 2, ptr @turn release, align 4
  br label %done
done:
  call i32 @sem_post(ptr @paused)
  br label %wait
}

define void @start_thread() {
  %thread = alloca i64
  call i32 @sem_init(ptr @resumed, i32 0, i32 0)
  call i32 @sem_init(ptr @paused, i32 0, i32 0)
  call i32 @pthread_create(ptr %thread, ptr null, ptr @second_thread, ptr null)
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

define i64 @attempt(ptr %program, ptr %page, i32 %run) personality ptr @__gxx_personality_v0 {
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
  %result = invoke i64 %program(ptr @private, ptr %x, ptr %y, ptr %maybe, ptr %page, i32 %in)
      to label %returned unwind label %threw
returned:
  ret i64 %result
threw:
  %exception = landingpad { ptr, i32 } catch ptr null
  %thrown = extractvalue { ptr, i32 } %exception, 0
  call void @catch(ptr %thrown)
  ret i64 -2
left:
  ret i64 -1
}

define void @drive(ptr %program, i32 %seed) {
entry:
  br label %loop
loop:
  %run = phi i32 [ 0, %entry ], [ %next, %loop ]
  store ptr @a, ptr @slot
  store i64 ptrtoint (ptr @b to i64), ptr @address
  %page = call ptr @mmap(ptr null, i64 4096, i32 3, i32 34, i32 -1, i64 0)
  store i1 true, ptr @is_mapped
  %result = call i64 @attempt(ptr %program, ptr %page, i32 %run)
  %is_left = load i1, ptr @is_mapped
  %length = select i1 %is_left, i64 4096, i64 0
  call i32 @munmap(ptr %page, i64 %length)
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
