; ModuleID = 'brighten.c'
source_filename = "brighten.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define dso_local void @brighten(ptr noundef readonly captures(none) %b, ptr noundef captures(none) %hist) local_unnamed_addr #0 !dbg !14 {
entry:
    #dbg_value(ptr %b, !29, !DIExpression(), !33)
    #dbg_value(ptr %hist, !30, !DIExpression(), !33)
    #dbg_value(i64 0, !31, !DIExpression(), !34)
  %len = getelementptr inbounds nuw i8, ptr %b, i64 8
  %0 = load i64, ptr %len, align 8, !dbg !35, !tbaa !37
  %cmp12 = icmp sgt i64 %0, 0, !dbg !42
  br i1 %cmp12, label %for.body.lr.ph, label %for.cond.cleanup, !dbg !43

for.body.lr.ph:                                   ; preds = %entry
  %bias = getelementptr inbounds nuw i8, ptr %b, i64 16
  br label %for.body, !dbg !43

for.cond.cleanup:                                 ; preds = %for.body, %entry
  ret void, !dbg !44

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %i.013 = phi i64 [ 0, %for.body.lr.ph ], [ %inc5, %for.body ]
    #dbg_value(i64 %i.013, !31, !DIExpression(), !34)
  %1 = load ptr, ptr %b, align 8, !dbg !45, !tbaa !47
  %arrayidx = getelementptr inbounds nuw i8, ptr %1, i64 %i.013, !dbg !48
  %2 = load i8, ptr %arrayidx, align 1, !dbg !48, !tbaa !49
  %idxprom = zext i8 %2 to i64, !dbg !50
  %arrayidx1 = getelementptr inbounds nuw i32, ptr %hist, i64 %idxprom, !dbg !50
  %3 = load i32, ptr %arrayidx1, align 4, !dbg !51, !tbaa !10
  %inc = add nsw i32 %3, 1, !dbg !52
  store i32 %inc, ptr %arrayidx1, align 4, !dbg !53, !tbaa !10
  %4 = load i32, ptr %bias, align 8, !dbg !54, !tbaa !55
  %5 = load i8, ptr %arrayidx, align 1, !dbg !56, !tbaa !49
  %6 = trunc i32 %4 to i8, !dbg !57
  %conv4 = add i8 %5, %6, !dbg !57
  store i8 %conv4, ptr %arrayidx, align 1, !dbg !58, !tbaa !49
  %inc5 = add nuw nsw i64 %i.013, 1, !dbg !59
    #dbg_value(i64 %inc5, !31, !DIExpression(), !34)
  %7 = load i64, ptr %len, align 8, !dbg !35, !tbaa !37
  %cmp = icmp slt i64 %inc5, %7, !dbg !60
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !dbg !61, !llvm.loop !62
}

attributes #0 = { nofree norecurse nosync nounwind memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!llvm.errno.tbaa = !{!10}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 22.1.8 (1~deb12u1)", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "brighten.c", directory: ".", checksumkind: CSK_MD5, checksum: "b6aeb0953b455f62a1f7edd934ec8389")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!9 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!10 = !{!11, !11, i64 0}
!11 = !{!"int", !12, i64 0}
!12 = !{!"omnipotent char", !13, i64 0}
!13 = !{!"Simple C/C++ TBAA"}
!14 = distinct !DISubprogram(name: "brighten", scope: !1, file: !1, line: 2, type: !15, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, retainedNodes: !28, keyInstructions: true)
!15 = !DISubroutineType(types: !16)
!16 = !{null, !17, !27}
!17 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !18, size: 64)
!18 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "buf", file: !1, line: 1, size: 192, elements: !19)
!19 = !{!20, !23, !25}
!20 = !DIDerivedType(tag: DW_TAG_member, name: "data", scope: !18, file: !1, line: 1, baseType: !21, size: 64)
!21 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !22, size: 64)
!22 = !DIBasicType(name: "unsigned char", size: 8, encoding: DW_ATE_unsigned_char)
!23 = !DIDerivedType(tag: DW_TAG_member, name: "len", scope: !18, file: !1, line: 1, baseType: !24, size: 64, offset: 64)
!24 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!25 = !DIDerivedType(tag: DW_TAG_member, name: "bias", scope: !18, file: !1, line: 1, baseType: !26, size: 32, offset: 128)
!26 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!27 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !26, size: 64)
!28 = !{!29, !30, !31}
!29 = !DILocalVariable(name: "b", arg: 1, scope: !14, file: !1, line: 2, type: !17)
!30 = !DILocalVariable(name: "hist", arg: 2, scope: !14, file: !1, line: 2, type: !27)
!31 = !DILocalVariable(name: "i", scope: !32, file: !1, line: 3, type: !24)
!32 = distinct !DILexicalBlock(scope: !14, file: !1, line: 3, column: 3)
!33 = !DILocation(line: 0, scope: !14)
!34 = !DILocation(line: 0, scope: !32)
!35 = !DILocation(line: 3, column: 27, scope: !36)
!36 = distinct !DILexicalBlock(scope: !32, file: !1, line: 3, column: 3)
!37 = !{!38, !41, i64 8}
!38 = !{!"buf", !39, i64 0, !41, i64 8, !11, i64 16}
!39 = !{!"p1 omnipotent char", !40, i64 0}
!40 = !{!"any pointer", !12, i64 0}
!41 = !{!"long", !12, i64 0}
!42 = !DILocation(line: 3, column: 22, scope: !36, atomGroup: 9, atomRank: 1)
!43 = !DILocation(line: 3, column: 3, scope: !32, atomGroup: 10, atomRank: 1)
!44 = !DILocation(line: 7, column: 1, scope: !14, atomGroup: 8, atomRank: 1)
!45 = !DILocation(line: 4, column: 13, scope: !46)
!46 = distinct !DILexicalBlock(scope: !36, file: !1, line: 3, column: 37)
!47 = !{!38, !39, i64 0}
!48 = !DILocation(line: 4, column: 10, scope: !46)
!49 = !{!12, !12, i64 0}
!50 = !DILocation(line: 4, column: 5, scope: !46)
!51 = !DILocation(line: 4, column: 21, scope: !46)
!52 = !DILocation(line: 4, column: 21, scope: !46, atomGroup: 4, atomRank: 2)
!53 = !DILocation(line: 4, column: 21, scope: !46, atomGroup: 4, atomRank: 1)
!54 = !DILocation(line: 5, column: 22, scope: !46)
!55 = !{!38, !11, i64 16}
!56 = !DILocation(line: 5, column: 16, scope: !46)
!57 = !DILocation(line: 5, column: 16, scope: !46, atomGroup: 5, atomRank: 2)
!58 = !DILocation(line: 5, column: 16, scope: !46, atomGroup: 5, atomRank: 1)
!59 = !DILocation(line: 3, column: 33, scope: !36, atomGroup: 6, atomRank: 2)
!60 = !DILocation(line: 3, column: 22, scope: !36, atomGroup: 2, atomRank: 1)
!61 = !DILocation(line: 3, column: 3, scope: !32, atomGroup: 3, atomRank: 1)
!62 = distinct !{!62, !63, !64, !65}
!63 = !DILocation(line: 3, column: 3, scope: !32)
!64 = !DILocation(line: 6, column: 3, scope: !32)
!65 = !{!"llvm.loop.mustprogress"}
