# SPDX-License-Identifier: GPL-2.0-only
"""The Debian packages, from a distributed copy to a fresh system; and what the layer must match."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from product import BUILD, PREFIX, SOURCE, powerprof, run
from rig.debian import copy_debian_root

LAYER = SOURCE / "packaging/meta-powerprof"
SLOW = {"timeout": 900}
VERSION = re.search(r"AC_INIT\(.*?\[([\d.]+)\]", (SOURCE / "configure.ac").read_text())[1]


def reuse_objects(folder):
    """Compiling is tested elsewhere. What has a path of the installation in it is done again."""
    def copy(path):
        (folder / path.relative_to(BUILD)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.relative_to(BUILD))

    def find(pattern):
        return [path for top in ("src", "tui", "plugins") for path in (BUILD / top).rglob(pattern)]

    for stamp in find(".dirstamp"):
        copy(stamp)
    for path in find("*.o"):
        if os.fsencode(PREFIX) not in path.read_bytes():
            copy(path)
            if path.parent.name == ".libs":
                copy(path.parent.parent / f"{path.stem}.lo")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    source = folder / f"powerprof-{VERSION}"
    run("make", "-C", BUILD, "distdir", f"distdir={source}")
    run("dpkg-source", "--build", source, cwd=folder)
    reuse_objects(source / "debian/build")
    run("dpkg-buildpackage", "--build=binary", "--no-sign", "--no-pre-clean", cwd=source, **SLOW,
        env={"PATH": "/usr/bin:/usr/sbin", "DEB_BUILD_OPTIONS": "nocheck noautodbgsym",
             "DPKG_DEB_COMPRESSOR_LEVEL": "1"})
    return folder


@pytest.fixture(scope="module")
def lintian(packages):
    """Runs beside the installation."""
    with subprocess.Popen(
            ["lintian", "--allow-root", "--fail-on=error,warning", *packages.glob("*.dsc"),
             *packages.glob("*.changes")],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        yield process


def test_installed_in_a_fresh_debian_it_profiles_and_leaves_nothing(packages, lintian):
    root = copy_debian_root(Path("root").resolve())

    def inside(script):
        return run("unshare", "--mount", "sh", "-ec",
                   f"for kind in proc sys dev; do mount --rbind /$kind {root}/$kind; done;"
                   f'exec chroot {root} sh -ec "$0"', script, **SLOW,
                   env={**os.environ, "PATH": "/usr/bin:/usr/sbin", "TMPDIR": "/tmp"})

    for package in packages.glob("powerprof*.deb"):
        shutil.copy(package, root / "tmp")
    inside("apt-get update; apt-get install --yes --no-install-recommends /tmp/*.deb")
    done = inside("""cd /tmp
        powerprof -collect all -plugin wake-bpf -- sh -c 'for n in $(seq 200000); do :; done'
        powerprof -report hotspots
        powerprof -export html -o page.html
        powerprof -export perfetto -o trace && powerprof -import trace
        (sleep 1; echo q) | TERM=xterm timeout 60 script -qec 'powerprof -view r000' /dev/null
        printf 'time,W\\n0,7\\n2,7\\n' >wall.csv && powerprof -import wall.csv
        powerprof -check
        echo unit: $(systemctl is-enabled powerprof-metrics)""")
    for words in ("dash", "14.000 J", "unit: disabled"):
        assert words in done.stdout
    assert all(plugin.stem in done.stdout for plugin in PREFIX.glob("lib/powerprof/*.so"))
    assert "shared object" not in done.stdout + done.stderr
    assert (root / "usr/share/doc/powerprof/docs/tutorial.md").exists()
    run("cc", "-shared", "-fPIC", f"-I{root}/usr/include", "-o", "example.so",
        root / "usr/share/doc/powerprof-dev/examples/example-plugin.c")
    inside("apt-get purge --yes powerprof powerprof-dev")
    assert not [*root.glob("usr/**/*powerprof*"), *root.glob("etc/**/*powerprof*")]


def test_lintian_has_no_complaint(lintian):
    assert (lintian.communicate(timeout=600)[0], lintian.returncode) == ("", 0)


def test_dkms_gets_the_source_that_the_drivers_tests_build(packages):
    package, = packages.glob("apwr-dkms*.deb")
    run("dpkg-deb", "--raw-extract", package, "dkms")
    source, = Path("dkms/usr/src").iterdir()
    run("diff", "--recursive", "--exclude=build-driver", source, PREFIX / "share/powerprof/apwr")
    version = re.search(r'PACKAGE_VERSION="(.*)"', (source / "dkms.conf").read_text())[1]
    assert source.name == f"apwr-{version}"
    assert f"DKMS_VERSION={version}" in Path("dkms/DEBIAN/postinst").read_text()


@pytest.mark.parametrize("file, pattern, implied", [
    ("dev", r'build_packages="(.*?)"', []),
    ("debian/control", r"Build-Depends:(.*?)^\w", ["build-essential"])])
def test_the_listed_packages_bring_in_every_header_of_the_build(file, pattern, implied):
    """On this machine, something else may have installed one."""
    text = re.search(pattern, (SOURCE / file).read_text(), re.M | re.S)[1]
    listed = re.sub(r"\(.*?\)|<.*?>|[,|]", " ", text).split()
    brought = run("apt-cache", "depends", "--recurse", "--important", "--installed",
                  *listed, *implied).stdout.splitlines()
    headers = {header for top in ("src", "tui", "plugins") for path in (BUILD / top).rglob("*.P*o")
               for header in re.findall(r"/usr/include/\S+\.h\b", path.read_text())}
    owners = set(re.findall(r"^[^:]+", run("dpkg-query", "--search", *headers).stdout, re.M))
    assert "libzstd-dev" in owners and owners - set(brought) == set()


def test_the_packages_have_the_programs_version():
    assert VERSION in powerprof("-version").stdout
    assert (SOURCE / "debian/changelog").read_text().startswith(f"powerprof ({VERSION})")
    assert f'PV = "{VERSION}"' in next(LAYER.glob("**/powerprof-source.inc")).read_text()


def test_the_layer_has_every_switch_of_configure_and_every_part_of_the_source():
    recipe = next(LAYER.glob("**/powerprof.inc")).read_text()
    usage = run(SOURCE / "configure", "--help").stdout
    switches = re.findall(r"--disable-(\w+)\s+leave out", usage)
    assert set(re.findall(r"--disable-(\w+)", recipe)) == set(switches)
    parts = re.search(r'POWERPROF_PARTS = "(.*?)"', recipe, re.S)[1].split()
    included = re.findall(r"^include (\w+)/", (SOURCE / "Makefile.am").read_text(), re.M)
    assert set(included) < set(parts)
    assert run("md5sum", SOURCE / "COPYING").stdout.split()[0] in next(
        LAYER.glob("**/powerprof-source.inc")).read_text()
