# SPDX-License-Identifier: GPL-2.0
# Download and unpack Debian packages with an apt state apart from the host's.
# shellcheck shell=bash disable=SC2154 # common.sh names the cache

apt_keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# apt_host_uri PATTERN: where the host gets a suite that matches PATTERN.
apt_host_uri()
{
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info \
		--format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v suite="^($1)\$" \
			'$1 ~ suite && $2 == "main" && !seen++ { print $3 }'
}

apt_sources()
{
	local suite=$1 options="[signed-by=$apt_keyring]"
	local mirror=${STK_MIRROR:-} security=${STK_SECURITY_MIRROR:-}
	local names='bullseye|bookworm|trixie|forky|sid|(old|un)?stable|testing'

	[ -n "$mirror" ] || mirror=$(apt_host_uri "$names")
	[ -n "$mirror" ] ||
		die "apt knows no Debian mirror; set STK_MIRROR to the URL of one"
	echo "deb $options $mirror $suite main"
	# Backports depend on packages of their release.
	[[ $suite != *-* ]] || echo "deb $options $mirror ${suite%-*} main"

	[ -n "$security" ] || security=$(apt_host_uri "($names)-security")
	if [[ -n $security && $suite != *-* ]]; then
		echo "deb $options $security $suite-security main"
	fi
}

# apt_update STATE SOURCES: an update takes longer than most downloads, so a
# recent one stands. An old one names packages that the mirror has dropped.
apt_update()
{
	mkdir -p "$1"/{lists/partial,cache,empty}
	(
		flock 7
		[ -z "$(find "$1" -maxdepth 1 -name updated -mmin -30)" ] || exit 0
		touch "$1/status"
		echo "$2" >"$1/sources.list"
		apt-get -c "$apt_dir/apt.conf" -qq --error-on=any update &&
			touch "$1/updated"
	) 7>"$1/lock"
}

# apt_open DIR SUITE ARCH [deb-src]: work in DIR, for the functions below.
# The host's apt.conf still applies, for its proxy, but its hooks do not run.
apt_open()
{
	local sources state

	apt_dir=$1
	sources=$(apt_sources "$2" | sed "s/^deb/${4:-deb}/")
	state=$cache/apt/$2-$3-$(digest <<<"$sources")
	mkdir -p "$apt_dir/debs"
	cat >"$apt_dir/apt.conf" <<-END
		#clear APT::Architectures;
		#clear APT::Default-Release;
		#clear APT::Update;
		APT::Architecture "$3";
		APT::Architectures { "$3"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache "$state/cache";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Cache::srcpkgcache "srcpkgcache.bin";
		Dir::Etc::SourceList "$state/sources.list";
		Dir::Etc::SourceParts "$state/empty";
		Dir::Etc::Preferences "$state/status";
		Dir::Etc::PreferencesParts "$state/empty";
		Dir::State::Lists "$state/lists";
		Dir::State::Status "$state/status";
	END
	if [[ $2 == *-* ]]; then
		echo "APT::Default-Release \"$2\";" >>"$apt_dir/apt.conf"
	fi
	apt_update "$state" "$sources"
}

apt_close()
{
	rm -rf "$apt_dir"
}

# apt_closure PATTERN PACKAGE...: the packages, and what they depend on through
# names that match PATTERN.
apt_closure()
{
	local pattern=$1 known='' found

	found=$(printf '%s\n' "${@:2}" | sort -u)
	while [ "$found" != "$known" ]; do
		known=$found
		# shellcheck disable=SC2086 # a list of names
		found=$(LC_ALL=C apt-cache -c "$apt_dir/apt.conf" depends $known |
			awk -v pattern="$pattern" \
				'$1 == "Depends:" && $2 ~ pattern { print $2 }' |
			sort -u - <(echo "$known"))
	done
	echo "$found"
}

# apt_needed PACKAGE...: all that apt would install for them on an empty system.
apt_needed()
{
	LC_ALL=C apt-get -c "$apt_dir/apt.conf" --simulate --no-install-recommends \
		--no-install-suggests install "$@" | awk '$1 == "Inst" { print $2 }'
}

# apt_unpack DIR PACKAGE...: their files go to DIR; none of their scripts runs.
apt_unpack()
{
	local dir=$1 deb

	shift
	say "downloading $*"
	(cd "$apt_dir/debs" && apt-get -c "$apt_dir/apt.conf" -qq download "$@")
	for deb in "$apt_dir"/debs/*.deb; do
		dpkg-deb -x "$deb" "$dir"
		rm "$deb"
	done
}

# apt_unpack_source DIR PACKAGE: its upstream release, without Debian's patches.
apt_unpack_source()
{
	say "downloading the source of $2"
	(cd "$apt_dir/debs" && apt-get -c "$apt_dir/apt.conf" -qq --download-only source "$2")
	mkdir -p "$1"
	tar -C "$1" --strip-components=1 -xf "$apt_dir"/debs/*.orig.tar.{?z,bz2}
}
