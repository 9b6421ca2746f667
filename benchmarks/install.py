"""Installs auricle as users do, and runs the demo outside the checkout. See docs/install.md.

Two installs cover it: the last commit by its git URL, on this Python; and a wheel, on the newest Python, run by a user
who cannot write to it. Under root that user is `nobody`, who must be able to run that Python and to reach FOLDER.
"""

import argparse
import os
import pwd
import shlex
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

CHECKOUT = Path(__file__).resolve().parents[1]
# Each command, with the files that it must leave.
DEMO = {"demo demo": ["demo/model/report.html", "demo/study/report.html", "demo/study/sofa/mean.sofa"]}
LIGHT = {
    "synth ears -o ears --people 2": ["ears/truth.csv"],
    "fit ears/scans -o model --workers 1": ["model/report.html"],
    "synth head -o head.ply --no-torso": ["head.ply"],
    "hrtf head.ply -o head.sofa --frequencies 500 --workers 1": ["head.sofa"],
}
NEEDS_KERNELS = "shape {model} --mode 1 --sd 2 -o shape.ply"


@dataclass(frozen=True)
class Install:
    """An environment, and the empty home of the user who runs it."""

    folder: Path
    read_only: bool

    @property
    def environment(self) -> Path:
        return self.folder / "environment"

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def stranger(self) -> dict[str, object]:
        """Who runs it, as arguments of `subprocess.run`. Permissions do not stop root."""
        if not self.read_only or os.geteuid():
            return {}
        nobody = pwd.getpwnam("nobody")
        return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def create(self, python: str, requirement: str | Path) -> None:
        self.home.mkdir(parents=True)
        run(python, "-m", "venv", self.environment)
        run(self.environment / "bin/python", "-m", "pip", "install", "--only-binary", ":all:", requirement)
        run(self.environment / "bin/python", "-m", "pip", "check")
        if self.read_only:
            run("chmod", "-R", "a+rX,a-w", self.environment)
        if user := self.stranger:
            os.chown(self.home, user["user"], user["group"])

    def run(self, program: str, *arguments: str, home: Path | None = None) -> str:
        """With none of our variables, so that no cache or path of ours can help it."""
        variables = {"HOME": str(home or self.home), "PATH": os.defpath}
        return run(self.environment / "bin" / program, *arguments, cwd=self.home, env=variables, **self.stranger)

    def python_version(self) -> str:
        """After making sure that it imports its own copy, and can write there only if it should."""
        probe = "import auricle, os; print(p := auricle.__path__[0], os.access(p, os.W_OK))"
        package, writable = self.run("python", "-c", probe).rsplit(maxsplit=1)
        require(Path(package).is_relative_to(self.environment), f"it imports {package}")
        require(writable == str(not self.read_only), f"whether {package} is writable is {writable}")
        return self.run("python", "--version").strip()

    def run_commands(self, commands: dict[str, list[str]]) -> None:
        for command, outputs in commands.items():
            said = self.run("auricle", *command.split())
            require("Traceback" not in said, f"`{command}` printed a traceback:\n{said}")
            for output in outputs:
                require((self.home / output).is_file(), f"`{command}` left no {output}")

    def check_cache(self, model: str) -> None:
        """Compiled code is kept where the manual says, and a later command uses it."""
        command, cache = NEEDS_KERNELS.format(model=model).split(), self.home if self.read_only else self.environment

        def compiled() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in cache.rglob("*.nbc")}

        self.run("auricle", *command)
        (self.home / command[-1]).unlink()
        before = compiled()
        require(bool(before), f"no compiled code was kept in {cache}")
        self.run("auricle", *command)
        require(compiled() == before, "a second run compiled again")
        if self.read_only:
            said = self.run("auricle", *command, home=self.environment)
            require(said.count("set NUMBA_CACHE_DIR") == 1, f"with no writable home, it says:\n{said}")


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"Failed: {otherwise}")


def run(*command: object, **options: object) -> str:
    words = list(map(str, command))
    try:
        ran = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    except OSError as error:
        raise SystemExit(f"Failed: {words[0]} cannot be run: {error.strerror}") from None
    require(not ran.returncode, f"{shlex.join(words)}\n{ran.stdout[-3000:]}")
    return ran.stdout


def build_wheel(folder: Path) -> Path:
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    (wheel,) = folder.glob("auricle-*.whl")
    # The demo opens only some of the reports' templates and scripts.
    tracked = set(run("git", "ls-files", cwd=CHECKOUT / "src").splitlines())
    with zipfile.ZipFile(wheel) as archive:
        missing = tracked - set(archive.namelist())
    require(not missing, f"the wheel lacks {sorted(missing)}")
    return wheel


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder outside the checkout, which takes about 2 GB")
    parser.add_argument("--python", required=True, help="the newest Python that the dependencies support")
    parser.add_argument("--only", choices=["git", "wheel"])
    parser.add_argument("--light", action="store_true", help="a small fit and one solve, in place of the demo")
    arguments = parser.parse_args()
    folder, kinds = arguments.folder.resolve(), [arguments.only] if arguments.only else ["wheel", "git"]
    if folder.is_relative_to(CHECKOUT) or any((folder / kind).exists() for kind in kinds):
        parser.error(f"{folder} is in the checkout, or holds an earlier install")

    print("| Install | Python | Install folder | Installing | Running, with nothing compiled |\n|---|---|---|---|---|")
    for kind in kinds:
        install, start = Install(folder / kind, read_only=kind == "wheel"), perf_counter()
        if kind == "wheel":
            install.create(arguments.python, build_wheel(install.folder))
        else:
            install.create(sys.executable, f"git+{CHECKOUT.as_uri()}")
        version, installed = install.python_version(), perf_counter()
        install.run_commands(LIGHT if arguments.light else DEMO)
        times = f"{installed - start:.0f} s | {perf_counter() - installed:.0f} s"
        install.check_cache("model" if arguments.light else "demo/model")
        print(f"| {kind} | {version} | {'read-only' if install.read_only else 'writable'} | {times} |", flush=True)


if __name__ == "__main__":
    main()
