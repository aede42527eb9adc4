"""Cuts a CUDA file into functions by its braces, without cuarch and without a compiler.

It is rough, and serves only to choose places. Text that nvcc plainly never sees is blanked, so
offsets stay those of the file.
"""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass, field

DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)((?:.*\\\r?\n)*.*)", re.M)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)', re.M)
DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:.*\\\r?\n)*.*)", re.M)
COMMENT_OR_LITERAL = re.compile(
    r"""^[ \t]*#[ \t]*include[ \t]*"[^"\n]*"|//(?:.*\\\r?\n)*.*|/\*[\s\S]*?\*/"""
    r"""|R"(\w*)\([\s\S]*?\)\1"|"(?:\\[\s\S]|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])+'""",
    re.M,
)
NAME = re.compile(r"\b[A-Za-z_]\w*")
NOT_CUDA = re.compile(r"(?<![A-Z])(HIP|ROCM|MUSA|SYCL|AMD|RDNA|CDNA|gfx)|CUDACC_RTC|_WIN32|_MSC_")
NVCC_MACROS = {
    "__CUDA_ARCH__": 800,
    "__CUDACC__": 1,
    "__NVCC__": 1,
    "__CUDACC_VER_MAJOR__": 13,
    "__CUDACC_VER_MINOR__": 0,
    "CUDA_VERSION": 13000,
    "CUDART_VERSION": 13000,
    "__cplusplus": 201703,
    "true": 1,
}
NOT_A_FUNCTION = re.compile(r"__\w+__|[A-Z][A-Z0-9_]+|alignas|decltype|noexcept|requires|sizeof")


@dataclass(eq=False)
class Function:
    name: str
    owner: str
    """Its class, if it has one."""
    words: set
    """The names before its parameters."""
    is_template: bool
    start: int
    opening: int
    closing: int
    names: set
    conditions: list
    """The #if lines around it that may be false in a real build."""
    is_in_one_arm: bool


@dataclass
class Outline:
    text: str
    includes: list = field(default_factory=list)
    functions: list = field(default_factory=list)
    classes: list = field(default_factory=list)
    uses: dict = field(default_factory=lambda: defaultdict(set))
    """The names in each macro, class and alias."""
    instantiated: set = field(default_factory=set)
    """The names in explicit instantiations, and in macro calls outside functions."""


def blank(text):
    return "\n".join(" " * len(line) for line in text.split("\n"))


def names_in(text):
    return set(NAME.findall(text))


def outcomes(condition, macros):
    """What an #if may give for an A100. A macro that the project defines may have any value."""
    condition = re.sub(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))", r" \1\2 ", condition)
    condition = re.sub(r"(?<=\d)[uUlL]+\b|\\", "", condition)
    names = names_in(condition)
    free = sorted(n for n in names - set(NVCC_MACROS) if n in macros and not NOT_CUDA.search(n))
    if len(free) > 6 or re.search(r"\w\s*\(|<<|\*\*|[^\w\s()<>=!&|+*/%-]", condition):
        return {True, False}
    python = re.sub(r"!\s*(\w+)", r"(not \1)", " ".join(condition.split()))
    python = re.sub(r"!(?!=)", " not ", python).replace("&&", " and ").replace("||", " or ")
    found = set()
    for values in itertools.product((0, 1, 10**6), repeat=len(free)):
        known = dict.fromkeys(names, 0) | NVCC_MACROS | dict(zip(free, values))
        try:
            found.add(bool(eval(python.replace("/", "//"), {"__builtins__": {}}, known)))
        except (SyntaxError, TypeError, ZeroDivisionError):
            return {True, False}
    return found


@dataclass
class Conditional:
    is_live: bool = False
    was_taken: bool = False
    doubt: str = ""


def preprocess(text, macros):
    """The outline of the directives, and the offset at which each stretch of arms begins.

    Of each conditional, the first arm that may be true is kept, so that braces stay in pairs.
    """
    text = COMMENT_OR_LITERAL.sub(lambda m: m[0] if m[0].lstrip()[0] == "#" else blank(m[0]), text)
    outline, stack, stretches, pieces, end = Outline(""), [], [(0, ())], [], 0
    for match in DIRECTIVE.finditer(text):
        word, rest = match[1], match[2].strip()
        is_live = all(conditional.is_live for conditional in stack)
        between = text[end : match.start()]
        pieces += [between if is_live else blank(between), blank(match[0])]
        end = match.end()
        if word in ("if", "ifdef", "ifndef"):
            stack.append(Conditional())
        if word in ("if", "ifdef", "ifndef", "elif", "else") and stack:
            condition = {"ifndef": f"!{rest}", "else": "1"}.get(word, rest)
            is_guard = word == "ifndef" and text[end : end + 200].split()[:2] == ["#define", rest]
            possible = {True} if is_guard else outcomes(condition, macros)
            is_taken = True in possible and not stack[-1].was_taken
            doubt = " ".join(match[0].split()) if False in possible else ""
            stack[-1] = Conditional(is_taken, is_taken or stack[-1].was_taken, doubt)
        elif word == "endif" and stack:
            stack.pop()
        elif is_live:
            outline.includes += INCLUDE.findall(match[0])
            for name, body in DEFINE.findall(match[0]):
                outline.uses[name] |= names_in(body)
        stretches.append((end, tuple(stack)))
    outline.text = "".join(pieces) + text[end:]
    return outline, stretches


def closing_of(text, opening, pair="{}"):
    depth = 0
    for match in re.compile(f"[{pair}]").finditer(text, opening):
        depth += 1 if match[0] == pair[0] else -1
        if depth == 0:
            return match.start()
    return len(text)


def without_angles(text):
    while (shorter := re.sub(r"<[^<>]*>", lambda m: blank(m[0]), text)) != text:
        text = shorter
    return text


def function_name(head):
    """The match of the name before the parameters, past attributes and macro calls."""
    end = 0
    for match in re.finditer(r"(?:(\w+)\s*::\s*)?(operator\s*(?:\(\)|[^(]+)|~?\w+)\s*\(", head):
        if match.start() >= end and not NOT_A_FUNCTION.fullmatch(match[2]):
            return match
        end = max(end, closing_of(head, match.end() - 1, "()"))
    return None


def note_declaration(outline, text, owner):
    """Records the names in text that is outside every function's body."""
    if owner:
        outline.uses[owner] |= names_in(text)
        return
    if alias := re.search(r"\busing\s+(\w+)\s*=|\btypedef\b[\s\S]*\b(\w+)\s*$", text):
        outline.uses[alias[1] or alias[2]] |= names_in(text)
    if re.search(r"(?<!extern )\btemplate\s+[^<\s]", text):
        outline.instantiated |= names_in(text)
    for call in re.finditer(r"^\s*[A-Z][A-Z0-9_]+\s*\(", text, re.M):
        arguments = text[call.start() : closing_of(text, call.end() - 1, "()")]
        outline.instantiated |= names_in(arguments)


def read_outline(source, macros):
    """`macros` holds the names that the project defines anywhere."""
    outline, stretches = preprocess(source, macros)
    text = outline.text

    def arms_at(offset):
        return next(arms for begin, arms in reversed(stretches) if begin <= offset)

    # For each open brace: its class's name, and whether that is in a template.
    scopes, start, position = [("", False)], 0, 0
    delimiter = re.compile(r"[;{}(]")
    while match := delimiter.search(text, position):
        at, head = match.start(), text[start : match.start()]
        owner, is_template = scopes[-1]
        if match[0] == "(":
            position = closing_of(text, at, "()") + 1
            continue
        note_declaration(outline, head, owner)
        if match[0] == "}" and len(scopes) > 1:
            scopes.pop()
        elif match[0] == "{":
            plain = without_angles(head)
            is_template |= "template" in names_in(head)
            record = re.search(
                r"\b(?:struct|class|union)\s+(?:\w+\(\w*\)\s*)?(\w+)\s*(final\s*)?(:[\s\S]*)?$",
                plain,
            )
            if record:
                outline.uses[record[1]] |= names_in(head)
                outline.uses[owner].add(record[1])
                outline.classes.append(record[1])
                scopes.append((record[1], is_template))
            elif re.search(r"\bnamespace\b[\w\s:]*$|\bextern\s*$", plain):
                scopes.append(("", False))
            else:
                opening, at = at, closing_of(text, at)
                name = function_name(plain)
                # `: member{` is a constructor's initialiser, and no body.
                is_body = name and not re.search(r"\)\s*:[\s\S]*[\w>]\s*$|=\s*$", head)
                arms = arms_at(opening)
                if is_body:
                    function = Function(
                        name="".join(name[2].split()),
                        owner=name[1] or owner,
                        words=names_in(plain[: name.start()]),
                        is_template=is_template,
                        start=opening - len(head.lstrip()),
                        opening=opening,
                        closing=at,
                        names=names_in(text[start + name.end() : at]),
                        conditions=[arm.doubt for arm in arms if arm.doubt],
                        is_in_one_arm=list(map(id, arms)) == list(map(id, arms_at(at))),
                    )
                    outline.functions.append(function)
                elif not owner and "(" in head:
                    # A body that a macro declares, as TEST(a, b) does.
                    outline.instantiated |= names_in(text[opening:at])
        start = position = at + 1
    note_declaration(outline, text[start:], "")
    return outline
