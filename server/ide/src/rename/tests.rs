use crate::fixture::{DIAMOND, with_cursor};

fn rename(text: &str, at: &str, name: &str) -> Result<String, String> {
    let (mut document, cursor) = with_cursor(text, at);
    for (range, text) in crate::rename::rename(&document, cursor, name)?.into_iter().rev() {
        document.edit(range, &text);
    }
    assert_eq!(
        crate::diagnostics(&document)
            .iter()
            .find(|it| it.severity == memssa_document::Severity::Error),
        None
    );
    Ok(document.text(0..document.len()).into_owned())
}

#[test]
fn values_labels_and_globals_are_renamed_everywhere() {
    assert_eq!(rename(DIAMOND, "%$0x", "sum").unwrap(), DIAMOND.replace("%x", "%sum"));
    assert_eq!(rename(DIAMOND, "th$0en:", "%yes").unwrap(), DIAMOND.replace("then", "yes"));
    assert_eq!(rename(DIAMOND, "ptr @$0a", "@z").unwrap(), DIAMOND.replace("@a", "@z"));
    let types = "%t = type { i8 }\n@g = global %t zeroinitializer\n";
    assert_eq!(rename(types, "%$0t =", "u").unwrap(), types.replace("%t", "%u"));
}

#[test]
fn a_name_is_quoted_where_llvm_needs_it() {
    for (typed, spelled) in
        [("a b", "\"a b\""), ("\"plain\"", "plain"), ("1st", "\"1st\""), ("a\"é", "\"a\\22é\"")]
    {
        assert_eq!(rename(DIAMOND, "jo$0in:", typed).unwrap(), DIAMOND.replace("join", spelled));
    }
}

#[test]
fn a_clash_is_refused() {
    let refusal = |at, name| rename(DIAMOND, at, name).unwrap_err();
    assert_eq!(refusal("%$0x", "y"), "`%y` is already defined on line 12.");
    assert_eq!(refusal("%$0x", "\"then\""), "`%then` is already defined on line 7.");
    assert_eq!(refusal("@$0a", "f"), "`@f` is already defined on line 3.");
    assert!(rename(DIAMOND, "%$0x", "a").is_ok(), "locals and globals do not clash");
}

#[test]
fn what_is_no_name_is_refused() {
    for name in ["", "%", "\"\"", "7", "\"\\00\""] {
        assert!(rename(DIAMOND, "%$0x", name).is_err(), "{name}");
    }
    assert!(rename(DIAMOND, "@$0f", "llvm.trap").is_err());
    assert!(rename("declare void @llvm.trap()\n", "@$0llvm", "trap").is_err());
    assert!(rename("!0 = !{}\n", "!$00", "x").is_err());
    assert!(rename("@g = global ptr @nowhere\n", "@$0nowhere", "x").is_err());
}

#[test]
fn numbers_that_are_not_written_follow_a_renamed_one() {
    let function = |argument: &str, entry: &str| {
        format!(
            "define i8 @f(i8 {argument}) {{\n  br label %2\n2: ; preds = {entry}\n  \
             %3 = phi i8 [ {argument}, {entry} ]\n  ret i8 %3\n}}\n"
        )
    };
    assert_eq!(rename(&function("%0", "%1"), "(i8 $0%0", "n").unwrap(), function("%n", "%0"));
    assert!(rename(&function("%0", "%1"), ", $0%1 ]", "entry").is_err());
}

#[test]
fn a_block_address_in_another_item_follows_its_label() {
    let text = "@t = global ptr blockaddress(@f, %next)\n\
                define void @f() {\n  br label %next\nnext:\n  ret void\n}\n";
    assert_eq!(rename(text, "ne$0xt:", "a b").unwrap(), text.replace("next", "\"a b\""));
}

#[test]
fn a_global_stays_in_its_comdat() {
    let text = "$f = comdat any\ndefine void @f() comdat {\n  ret void\n}\n";
    let renamed = text.replace("@f() comdat", "@g() comdat($f)");
    assert_eq!(rename(text, "@$0f", "g").unwrap(), renamed);
    let named = text.replace("comdat {", "comdat($f) {");
    assert_eq!(rename(&named, "@$0f", "g").unwrap(), renamed);
}
