#!/bin/sh
# The dynamic linker finds a library under /usr/local only through its cache, which Meson leaves as
# it was. Packagers, who install into a DESTDIR, refresh it themselves.
case ${DESTDIR:+staged}$MESON_INSTALL_PREFIX in
/usr | /usr/local) PATH=$PATH:/sbin ldconfig || echo "Run ldconfig as root to finish the installation." ;;
esac
