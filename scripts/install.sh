#!/usr/bin/env bash
# Builds PREFIX/bin/edscore, with its libraries in lib/edscore and their licences in share/edscore.
# The tree can be moved, and needs only glibc. Run it from make, which sets the environment.
set -euo pipefail
shopt -s nullglob
prefix=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/tree/{bin,lib/edscore,share/edscore/licenses}
libs=$work/tree/lib/edscore share=$work/tree/share/edscore

# The program looks for libraries beside itself, and never where they were built.
cat >"$work/link" <<'LINK'
#!/usr/bin/env bash
exec $EDSCORE_CXX "${@/#-Wl,-rpath,/-Wl,-rpath-link,}" -Wl,--disable-new-dtags '-Wl,-rpath,$ORIGIN/../lib/edscore'
LINK
chmod +x "$work/link"
CGO_ENABLED=1 go build -tags libtorch -ldflags "-s -extld '$work/link'" -o "$work/tree/bin/edscore" ./cmd/edscore

# Whatever it links but glibc, and the kernels that MKL loads for the processor that it finds.
torch=$EDSCORE_LIBTORCH
LD_LIBRARY_PATH=$torch/lib ldd "$work/tree/bin/edscore" | sed -nE 's/.* => (.*) \(0x.*/\1/p' |
  grep -vE '/lib(c|m|dl|rt|pthread|util|cuda)\.so' | xargs -d '\n' cp -L -t "$libs"
for kernel in "$torch"/lib/libmkl_{,vml_}{def,mc3,avx2,avx512,cmpt}.so.*; do
  cp -L "$kernel" "$libs"
done

# ldd lists a library under only one of its names, and conda-forge's OpenMP is needed under two.
for link in "$torch"/lib/*.so*; do
  target=$(basename "$(readlink -f "$link")") name=$(basename "$link")
  if [ -e "$libs/$target" ] && [ ! -e "$libs/$name" ]; then
    ln -s "$target" "$libs/$name"
  fi
done

# A CUDA build loads NVRTC, the compiler of edscore's own GPU kernels, only when it needs it.
if [ -e "$torch/lib/libcaffe2_nvrtc.so" ]; then
  nvrtc=$(ldd "$torch/lib/libcaffe2_nvrtc.so" | sed -nE 's/.*libnvrtc.* => (.*) \(0x.*/\1/p')
  cp -L "$torch/lib/libcaffe2_nvrtc.so" "$nvrtc" "$(dirname "$nvrtc")"/libnvrtc-builtins.so.* "$libs"
fi

. scripts/licences.sh
cp -r LICENSE README.md docs "$share"
go_licences
if [ -d "$torch/conda-meta" ]; then
  shipped=$(cd "$libs" && printf '"lib/%s"\n' *)
  packages=$(cd "$torch/conda-meta" && grep -lF "$shipped" -- *.json && echo *-license-*.json)
  for meta in $packages; do
    unpacked=$(sed -nE 's/.*"extracted_package_dir": "(.*)".*/\1/p' "$torch/conda-meta/$meta")
    licences "${meta%.json}" "$unpacked"/info/licenses/*
  done
else
  licences libtorch "$torch"/{LICENSE,NOTICE}* "$torch"/../torch-*.dist-info/{licenses/,}{LICENSE,NOTICE}*
fi

"$work/tree/bin/edscore" version
mkdir -p "$prefix"/{bin,lib,share}
for part in lib/edscore share/edscore bin/edscore; do
  rm -rf "${prefix:?}/$part"
  mv "$work/tree/$part" "$prefix/$part"
done
