# shellcheck shell=bash disable=SC2154 # scripts/package sets the variables.
# A tarball and, where dpkg-deb is installed, a Debian package, with the icon, desktop entry, file type and shell completions.

cargo build --locked --release --bin kiln
kiln=$target/release/kiln
usr=$out/root/usr

install -Dm755 -s "$kiln" "$usr/bin/kiln"
install -Dm644 -t "$usr/share/applications" packaging/kiln.desktop
install -Dm644 -t "$usr/share/mime/packages" packaging/kiln.xml
install -Dm644 -t "$usr/share/icons/hicolor/scalable/apps" packaging/kiln.svg
install -Dm644 -t "$usr/share/icons/hicolor/128x128/apps" packaging/kiln.png
for completion in bash:bash-completion/completions/kiln zsh:zsh/vendor-completions/_kiln fish:fish/vendor_completions.d/kiln.fish; do
  "$kiln" completions "${completion%:*}" | install -Dm644 /dev/stdin "$usr/share/${completion#*:}"
done
add_documents "$usr/share/doc/kiln" "$(rustc --print host-tuple)"
tar -czf "$out/kiln-$version-linux-$(uname -m).tar.gz" --owner=0 --group=0 -C "$usr" bin share

if command -v dpkg-deb >/dev/null; then
  # The window and graphics libraries are loaded at run time, and baking needs none of them.
  install -Dm644 /dev/stdin "$out/root/DEBIAN/control" <<CONTROL
Package: kiln
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${MAINTAINER:-The Kiln project}
Installed-Size: $(du -sk "$usr" | cut -f1)
Depends: libc6 (>= $(getconf GNU_LIBC_VERSION | cut -d' ' -f2)), libgcc-s1, libstdc++6
Recommends: libvulkan1, mesa-vulkan-drivers | vulkan-icd, libxkbcommon-x11-0, libxcursor1, libxi6, libx11-xcb1, xdg-desktop-portal
Section: graphics
Priority: optional
Description: node-graph editor for real-time effects
CONTROL
  dpkg-deb --root-owner-group --build "$out/root" "$out" >/dev/null
fi
