//! Messages on a byte stream. Bad input costs one message, never the connection.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde_json::Value;

const LENGTH_HEADER: &str = "content-length:";

/// The body of the next message, or `None` at the end of the input.
pub(super) fn read_body(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // If the last message understated its length, the rest of its body precedes this header.
        if let Some((_, value)) = header.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| header.trim().is_empty()) {
            let mut body = Vec::new();
            let is_whole = input.take(length).read_to_end(&mut body)? as u64 == length;
            return Ok(is_whole.then_some(body));
        }
    }
}

/// Editors send whatever their buffer holds, so text that is not Unicode is replaced, not refused.
pub(super) fn parse_body(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|_| {
        let mut json = String::from_utf8_lossy(body).into_owned().into_bytes();
        replace_lone_surrogates(&mut json);
        serde_json::from_slice(&json)
    })
}

/// U+FFFD is one UTF-16 unit too, so the client's positions stay right.
fn replace_lone_surrogates(json: &mut [u8]) {
    const ESCAPE_LENGTH: usize = br"\u0000".len();
    let unit_at = |json: &[u8], at: usize| {
        let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut at = 0;
    while at < json.len() {
        at += match unit_at(json, at) {
            Some(0xD800..0xDC00)
                if matches!(unit_at(json, at + ESCAPE_LENGTH), Some(0xDC00..0xE000)) =>
            {
                2 * ESCAPE_LENGTH
            }
            Some(0xD800..0xE000) => {
                json[at..at + ESCAPE_LENGTH].copy_from_slice(br"\ufffd");
                ESCAPE_LENGTH
            }
            _ if json[at] == b'\\' => 2,
            _ => 1,
        };
    }
}

pub(super) fn write_message(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(&body)?;
    output.flush()
}
