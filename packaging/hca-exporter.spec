# Packages a CMake tree that is already built. scripts/package defines the hca_ macros.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
# rpm 4.14, in RHEL 8 and SLES 15, reads this.
%global _binary_payload w6.xzdio

Name:       hca-exporter
Version:    %{hca_version}
Release:    1
Summary:    Prometheus exporter for RDMA adapters
# No licence has been chosen for the project. THIRD-PARTY-NOTICES has those of its libraries.
License:    NOASSERTION
Group:      System/Monitoring
Packager:   %{hca_maintainer}
Recommends: libibverbs.so.1()(64bit)
Suggests:   libcurl.so.4()(64bit)

%description
Serves the state and counters of InfiniBand, RoCE, Omni-Path and EFA adapters,
read at scrape time from the kernel. It comes with a confined systemd unit,
dashboards and alert rules.

%install
DESTDIR="%{buildroot}" cmake --install "%{hca_build}" --prefix /usr %{?hca_strip}
cd "%{buildroot}"
install -D -m 644 -t etc/hca-exporter usr/share/hca-exporter/hca-exporter.yml
gzip -9n usr/share/man/man1/hca-exporter.1
chmod -R u=rwX,go=rX .

# The systemd macros differ between distributions, so they are written out.
%post
# If this fails, hca-exporter-setup.service tries again.
systemd-sysusers hca-exporter.conf >/dev/null 2>&1 || :
if [ "$1" = 1 ]; then systemctl --no-reload preset hca-exporter.service >/dev/null 2>&1 || :; fi
if [ -d /run/systemd/system ]; then systemctl daemon-reload || :; fi

%preun
if [ "$1" = 0 ]; then
  systemctl --no-reload disable hca-exporter.service >/dev/null 2>&1 || :
  if [ -d /run/systemd/system ]; then systemctl stop hca-exporter.service || :; fi
fi

%postun
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
  if [ "$1" -ge 1 ]; then systemctl try-restart hca-exporter.service || :; fi
fi

%files
%dir /etc/hca-exporter
%config(noreplace) /etc/hca-exporter/hca-exporter.yml
/usr/bin/hca-exporter
/usr/lib/systemd/system/hca-exporter-setup.service
/usr/lib/systemd/system/hca-exporter.service
/usr/lib/systemd/system/hca-exporter.service.d
/usr/lib/sysusers.d/hca-exporter.conf
/usr/share/bash-completion/completions/hca-exporter
/usr/share/hca-exporter
%doc /usr/share/doc/hca-exporter
%doc /usr/share/man/man1/hca-exporter.1.gz

%changelog
* %{hca_date} %{hca_maintainer} - %{hca_version}-1
- Build of hca-exporter %{hca_version}. CHANGELOG.md says what has changed.
