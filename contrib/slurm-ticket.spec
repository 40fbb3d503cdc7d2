# rpmbuild -tb slurm-ticket-VERSION.tar.gz --define 'slurm_source /path/to/slurm'
#
# slurm_source is the unpacked source of the very Slurm release that the plugin
# is for. Without it, only sticket is built.

%if %{defined slurm_source}
%global slurm_version %(awk '$1 == "Version:" { print $2 }' %{slurm_source}/META)
%{!?slurm_plugin_dir:%global slurm_plugin_dir %{_libdir}/slurm}
%endif

# sshare loads the plugin without the controller's functions, which needs lazy
# binding.
%undefine _hardened_build
%undefine _strict_symbol_defs_build

Name:           slurm-ticket
Version:        0.2.0
Release:        1%{?dist}
Summary:        Ticket-based job priorities for Slurm
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc
BuildRequires:  make
BuildRequires:  pkgconfig(json-c) >= 0.13
BuildRequires:  pkgconfig(smartcols) >= 2.32
BuildRequires:  pkgconfig(libxml-2.0)
BuildRequires:  pkgconfig(zlib)

%description
A job priority plugin for Slurm, and a command that replays, explains and
simulates the same arithmetic.

%package -n sticket
Summary:        Replay, explain and simulate Slurm job priorities

%description -n sticket
sticket recomputes job priorities from the output of sshare and sprio, or from
a live cluster. It explains them, and shows what another policy would do.
It needs neither Slurm nor the priority/ticket plugin.

%if %{defined slurm_source}
%package plugin
Summary:        priority/ticket, a job priority plugin for Slurm %{slurm_version}
# So that a rebuild for a newer Slurm is an upgrade.
Release:        %{release}.slurm%{slurm_version}
Requires:       slurm%{?_isa} = %{slurm_version}

%description plugin
A replacement for priority/multifactor, with ticket-based fairshare. Install it
on the controllers and wherever sshare runs. Slurm loads only plugins that were
built for its exact release, so rebuild this package for each Slurm upgrade.
%endif

%prep
%setup -q

%build
%configure --docdir=%{_docdir}/sticket \
%if %{defined slurm_source}
    --with-slurm-source=%{slurm_source} \
    --with-slurm-plugin-dir=%{slurm_plugin_dir}
%else
    --without-slurm
%endif
%make_build

%install
%make_install
find %{buildroot} -name '*.la' -delete

%files -n sticket
%license COPYING
%{_bindir}/sticket
%{_datadir}/bash-completion/
%{_mandir}/man1/sticket*.1*
%{_mandir}/man5/ticket.conf.5*
%doc %{_docdir}/sticket/

%if %{defined slurm_source}
%files plugin
%license COPYING
%{slurm_plugin_dir}/priority_ticket.so
%endif
