"""Recipe for Spack 1.0 or later. Copy this folder into a repository's packages/, then in
rankfold's source run `spack dev-build rankfold@0.2.0`."""
from typing import List

from spack.package import depends_on, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Rankfold(CMakePackage):
    """Parallel analysis of per-rank profiles and traces."""

    has_code = False  # no download: it is built from a checkout

    license("BSD-3-Clause")

    version("0.2.0")

    variant("otf2", default=True, description="Read and write OTF2 traces")
    variant("sqlite", default=True, description="Read Nsight Systems' SQLite exports")
    variant("libdeflate", default=True, description="Compress faster than zlib does")

    depends_on("c", type="build")
    depends_on("cmake@3.20:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("mpi")
    depends_on("hdf5@1.10.3: +hl")
    depends_on("otf2@3:", when="+otf2")
    depends_on("sqlite@3.31:", when="+sqlite")
    depends_on("libdeflate@1.9:", when="+libdeflate")  # the first with a pkg-config file
    depends_on("expat")
    depends_on("jansson")
    depends_on("libarchive")
    depends_on("libunistring")
    depends_on("libyaml")
    depends_on("openssl")
    depends_on("xxhash@0.8:")
    depends_on("yajl@2:")
    depends_on("zlib-api")

    def cmake_args(self) -> List[str]:  # not list[str]: Spack runs on Python 3.6
        return [
            self.define_from_variant("RANKFOLD_WITH_OTF2", "otf2"),
            self.define_from_variant("RANKFOLD_WITH_SQLITE", "sqlite"),
            self.define_from_variant("RANKFOLD_WITH_LIBDEFLATE", "libdeflate"),
        ]
