#!/usr/bin/env python3
"""Writes the table of intrinsic attributes, from an installed libLLVM.

Run it when the LLVM version changes. With --check it fails if the table is out of date.
"""

import argparse
import ctypes
import re
import sys
from ctypes import c_char_p, c_size_t, c_uint, c_void_p
from pathlib import Path

TABLE = Path(__file__).resolve().parent.parent / "src" / "link" / "intrinsics"
MOST_OVERLOADED_TYPES = 16
RESULT_INDEX = 0
FUNCTION_INDEX = 0xFFFFFFFF
# The C API gives attributes only to a valid signature, and ours are made up. So we call C++.
GET_ATTRIBUTES = "_ZN4llvm9Intrinsic13getAttributesERNS_11LLVMContextEjPNS_12FunctionTypeE"
ATTRIBUTES_AS_STRING = "_ZNK4llvm13AttributeList11getAsStringB5cxx11Ejb"
# Only these bear on an answer. Leaving out the rest lets many intrinsics share a line.
KEPT = re.compile(
    r"\b(?:(?:memory|captures|range)\([^)]*\)|(?:nounwind|willreturn|noreturn|speculatable|convergent"
    r"|returns_twice|nofree|nosync|nomerge|noduplicate|strictfp|noalias|nonnull|noundef|readonly"
    r"|writeonly|readnone|returned|nocallback)\b)"
)
SIGNATURES: dict[str, list[type | None]] = {
    "ContextCreate": [c_void_p],
    "Int32TypeInContext": [c_void_p, c_void_p],
    "VectorType": [c_void_p, c_void_p, c_uint],
    "LookupIntrinsicID": [c_uint, c_char_p, c_size_t],
    "IntrinsicIsOverloaded": [c_uint, c_uint],
    "IntrinsicGetType": [c_void_p, c_void_p, c_uint, c_void_p, c_size_t],
    "CountParamTypes": [c_uint, c_void_p],
}


def load(path: Path) -> ctypes.CDLL:
    llvm = ctypes.CDLL(str(path))
    for name, (result, *parameters) in SIGNATURES.items():
        function = getattr(llvm, f"LLVM{name}")
        function.restype, function.argtypes = result, parameters
    return llvm


def intrinsics(llvm: ctypes.CDLL, path: Path) -> dict[str, int]:
    """Each id with the shortest of the library's strings that names it."""
    names: dict[int, bytes] = {}
    for name in sorted(set(re.findall(rb"llvm\.[\w.]+(?=\0)", path.read_bytes())), key=len):
        if identifier := llvm.LLVMLookupIntrinsicID(name, len(name)):
            names.setdefault(identifier, name)
    if len(names) != max(names):
        sys.exit("some intrinsics were not found among the library's strings")
    return {name.decode().removeprefix("llvm."): identifier for identifier, name in names.items()}


def attributes_at(llvm: ctypes.CDLL, attributes: c_void_p, index: int) -> list[str]:
    string = (c_char_p * 4)()  # A std::string, whose first word points to its text.
    llvm[ATTRIBUTES_AS_STRING](string, ctypes.byref(attributes), c_uint(index), False)
    return KEPT.findall(string[0].decode())


def prototype(llvm: ctypes.CDLL, context: int, identifier: int, signature: int) -> str:
    """A declaration with stand-in types, and without trailing bare parameters."""
    get_attributes = llvm[GET_ATTRIBUTES]
    get_attributes.restype, get_attributes.argtypes = c_void_p, [c_void_p, c_uint, c_void_p]
    attributes = c_void_p(get_attributes(context, identifier, signature))
    count = llvm.LLVMCountParamTypes(signature)
    parameters = [" ".join(["ptr", *attributes_at(llvm, attributes, index + 1)]) for index in range(count)]
    while parameters and parameters[-1] == "ptr":
        parameters.pop()
    result, function = (attributes_at(llvm, attributes, index) for index in (RESULT_INDEX, FUNCTION_INDEX))
    return " ".join(["declare", *result, f"ptr @f({', '.join(parameters)})", *function])


def tables(path: Path) -> dict[str, str]:
    llvm = load(path)
    context = llvm.LLVMContextCreate()
    vector = llvm.LLVMVectorType(llvm.LLVMInt32TypeInContext(context), 16)
    types = (c_void_p * MOST_OVERLOADED_TYPES)(*[vector] * MOST_OVERLOADED_TYPES)
    lines: dict[str, int] = {}
    names = []
    for name, identifier in sorted(intrinsics(llvm, path).items()):
        overloaded = llvm.LLVMIntrinsicIsOverloaded(identifier)
        signature = llvm.LLVMIntrinsicGetType(context, identifier, types, len(types) if overloaded else 0)
        line = lines.setdefault(prototype(llvm, context, identifier, signature), len(lines) + 1)
        names.append(f"{name} {line}{'*' if overloaded else ''}\n")
    return {"names.txt": "".join(names), "prototypes.ll": "".join(f"{line}\n" for line in lines)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("library", type=Path, help="the path of libLLVM.so")
    arguments = parser.parse_args()
    for name, text in tables(arguments.library).items():
        if not arguments.check:
            (TABLE / name).write_text(text)
        elif (TABLE / name).read_text() != text:
            sys.exit(f"{name} is out of date")


if __name__ == "__main__":
    main()
