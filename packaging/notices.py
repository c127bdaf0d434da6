"""Prints the licence notices of all that is linked into Kiln for a target: notices.py TARGET [FILE...]

Each FILE is the notice of something that Cargo does not know of. Whole crates are searched, since some hold fonts or
C libraries under licences of their own.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

NOTICE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice|^ofl|^ufl|^hack-regular\.txt", re.IGNORECASE)
MIT_IN_A_HEADER = re.compile(r"Copyright \(c\)[^\n]*[\s*]*Permission is hereby granted.*?THE\s+SOFTWARE\.", re.DOTALL)
SOURCE_SUFFIXES = {".rs", ".py", ".sh", ".toml", ".json", ".yml", ".xml"}
RULE = "=" * 100


@dataclass(frozen=True)
class Crate:
    title: str
    licence: str
    authors: str
    repository: str
    folder: Path


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates(target: str) -> list[Crate]:
    edges = ["--edges", "normal,no-proc-macro", "--prefix", "none"]
    tree = output_of("cargo", "tree", "--locked", "--package", "kiln", "--target", target, *edges)
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    metadata = output_of("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target)
    crates = []
    for package in json.loads(metadata)["packages"]:
        title = f"{package['name']} v{package['version']}"
        is_kilns_own = package["source"] is None
        if title in linked and not is_kilns_own:
            crates.append(
                Crate(
                    title=title,
                    licence=package["license"] or "see its notice",
                    authors=", ".join(package["authors"]) or f"the authors of {package['name']}",
                    repository=package["repository"] or f"https://crates.io/crates/{package['name']}",
                    folder=Path(package["manifest_path"]).parent,
                )
            )
    return crates


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace").strip()


def own_notices(crate: Crate) -> list[str]:
    notices = []
    for path in sorted(crate.folder.rglob("*")):
        if path.is_file() and NOTICE_NAME.search(path.name) and path.suffix not in SOURCE_SUFFIXES:
            notices.append(read(path))
        elif path.suffix == ".h":
            notices.extend(MIT_IN_A_HEADER.findall(read(path)))
    return notices


def standard_notices(crate: Crate, texts: Path) -> list[str]:
    """For a crate that names its licence and ships no text of it."""
    paths = [texts / f"{word}.txt" for word in re.findall(r"[\w.-]+", crate.licence)]
    return [read(path) for path in paths if path.exists()]


def main(target: str, others: list[Path]) -> None:
    standard_texts = Path(output_of("rustc", "--print", "sysroot").strip()) / "share/doc/rust/licenses"
    holders: defaultdict[str, list[str]] = defaultdict(list)
    print("Kiln contains the software below, and Rust's standard library, whose notices are in a file beside this one.\n")
    for crate in linked_crates(target):
        print(f"{crate.title}: {crate.licence}. By {crate.authors}. {crate.repository}")
        for notice in own_notices(crate) or standard_notices(crate, standard_texts):
            holders[notice].append(crate.title)
    for path in others:
        holders[read(path)].append(path.parent.name)
    for notice, names in holders.items():
        print(f"\n{RULE}\n{', '.join(dict.fromkeys(names))}\n{RULE}\n\n{notice}")


if __name__ == "__main__":
    main(sys.argv[1], [Path(argument) for argument in sys.argv[2:]])
