; RUN: opt -passes='print<memoryssa>' -disable-output %s 2>&1 | FileCheck %s

define i32 @f(ptr noalias %p, ptr %q) {
  store i32 1, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
