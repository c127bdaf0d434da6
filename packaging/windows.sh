# shellcheck shell=bash disable=SC2154 # scripts/package sets the variables.
# A zip that needs nothing installed: Kiln.exe is the editor, and bin/kiln.exe the command line.

triple=x86_64-pc-windows-gnu
mingw=x86_64-w64-mingw32
if ! command -v $mingw-g++ >/dev/null || ! command -v zip >/dev/null; then
  echo "This needs MinGW and zip. On Debian: apt-get install g++-mingw-w64-x86-64-win32 zip" >&2
  exit 1
fi

# The linker looks here first, and so takes these libraries whole in place of their DLLs.
libraries=$target/windows-libraries
mkdir -p "$libraries"
cp -u "$($mingw-g++ -print-file-name=libstdc++.a)" "$libraries"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L $libraries"

build=(cargo build --locked --release --target "$triple" --package kiln --bins --features windowed)
if [[ ! -d $(rustc --print target-libdir --target $triple) ]] && ! rustup target add $triple; then
  sources=$(rustc --print sysroot)/lib/rustlib/src/rust/library
  if [[ ! -d $sources ]]; then
    echo "This needs Rust's target $triple, or its rust-src in $sources to build that from." >&2
    exit 1
  fi
  echo "Building Rust's standard library for $triple from its source." >&2
  export RUSTC_BOOTSTRAP=1
  for object in rsbegin rsend; do
    rustc --target $triple --emit obj -o "$libraries/$object.o" "$sources/rtstartup/$object.rs"
  done
  build+=(-Zbuild-std)
fi
"${build[@]}"

name=kiln-$version-windows-x86_64
folder=$out/root/$name
mkdir -p "$folder/bin"
$mingw-strip -o "$folder/Kiln.exe" "$target/$triple/release/kiln-windowed.exe"
$mingw-strip -o "$folder/bin/kiln.exe" "$target/$triple/release/kiln.exe"
if $mingw-objdump -p "$folder/Kiln.exe" "$folder/bin/kiln.exe" | grep 'DLL Name: lib'; then
  echo "The programs need these DLLs, which Windows does not have. Use MinGW's win32 threads, not posix." >&2
  exit 1
fi
add_documents "$folder" $triple /usr/share/doc/mingw-w64-common/copyright /usr/share/doc/gcc-mingw-w64-base/copyright
rm -f "$out/$name.zip"
(cd "$out/root" && zip -qr9 "../$name.zip" "$name")
