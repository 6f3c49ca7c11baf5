// A text inside a link's fragment, which a browser sends to no server.

import { SIZE_LIMIT, TOO_LARGE } from "./editor";

/** Firefox refuses an address of more than 1 MiB. */
const LONGEST = 1_000_000;

export async function pack(text: string): Promise<string> {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  if (base64.length > LONGEST) {
    throw new Error("This text is too long for a link. Cut a function out with llvm-extract.");
  }
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** It stops at the limit, since a short link can unpack to a gigabyte. */
export async function unpack(packed: string): Promise<string> {
  let size = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > SIZE_LIMIT) throw new RangeError(TOO_LARGE);
      output.enqueue(chunk);
    },
  });
  try {
    const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
    // A piece is unpacked whole before the limiter sees any of it.
    let at = 0;
    const pieces = new ReadableStream<BufferSource>({
      pull(output) {
        if (at < bytes.length) output.enqueue(bytes.slice(at, (at += 4096)));
        else output.close();
      },
    });
    return await new Response(
      pieces.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limiter),
    ).text();
  } catch (cause) {
    const fault = size > SIZE_LIMIT ? TOO_LARGE : "is damaged. The link may have been cut short.";
    throw new Error(`The link's text ${fault}`, { cause });
  }
}
