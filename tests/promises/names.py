"""The installed headers' public names: listed from Clang's syntax tree, and checked by compiling a use of each."""

import json
import subprocess

CLANG = ["clang++", "-std=c++20", "-fsyntax-only", "-w", "-x", "c++", "-"]
NAMED = {"FunctionDecl", "FunctionTemplateDecl", "VarDecl", "VarTemplateDecl", "TypeAliasDecl", "TypeAliasTemplateDecl",
         "TypedefDecl", "CXXMethodDecl", "FieldDecl", "CXXRecordDecl", "ClassTemplateDecl", "EnumDecl", "ConceptDecl",
         "EnumConstantDecl"}


def includes(headers):
    return "".join(f"#include <{header}>\n" for header in headers)


def walk(node, scope, kind_of_scope, found):
    kind, name = node.get("kind"), node.get("name", "")
    is_forward_declaration = kind == "CXXRecordDecl" and not node.get("completeDefinition")
    if node.get("isImplicit") or name in ("", "detail") or is_forward_declaration:
        return
    if kind in NAMED and name.isidentifier():
        found.setdefault(f"{kind_of_scope} {scope or '::'}", {})[name] = True
    inner_kind = {"NamespaceDecl": "namespace", "CXXRecordDecl": "class", "EnumDecl": "enum"}.get(kind)
    public = node.get("tagUsed") != "class"
    for child in node.get("inner", []) if inner_kind else []:
        if child["kind"] == "AccessSpecDecl":
            public = child["access"] == "public"
        elif public:
            walk(child, f"{scope}::{name}", inner_kind, found)


def list_names(include):
    """A line `header PATH` for each header, and `namespace|class|enum SCOPE NAME...` for each scope.

    The members of class templates are left to the release's programs."""
    headers = sorted(str(path.relative_to(include)) for path in include.rglob("*.h*"))
    dump = ["-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter=flockwire"]
    text = subprocess.check_output([*CLANG, f"-I{include}", *dump], input=includes(headers), text=True)
    found, offset = {}, 0
    while (offset := text.find("{", offset)) >= 0:
        node, offset = json.JSONDecoder().raw_decode(text, offset)
        walk(node, "", "namespace", found)
    return [f"header {header}" for header in headers] + [" ".join([scope, *found[scope]]) for scope in sorted(found)]


def errors_in_using(lines, include):
    """Clang's complaints about a program that names everything in `lines`."""
    source = ""
    for number, (kind, scope, *names) in enumerate(map(str.split, lines)):
        uses = "".join(f"using {scope.rstrip(':')}::{name};\n" for name in names)
        if kind == "header":
            source += includes([scope])
        elif kind == "class":
            # A using-declaration names all overloads at once, but only a derived class may have one for a member.
            source += f"struct Probe{number} : {scope} {{\n{uses}}};\n"
        else:
            source += f"namespace probe{number} {{\n{uses}}}\n"
    return subprocess.run([*CLANG, f"-I{include}", "-Dfinal="], input=source, capture_output=True, text=True).stderr
