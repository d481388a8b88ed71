# SPDX-License-Identifier: GPL-2.0
# Download and unpack Debian packages with an apt state apart from the host's.
# shellcheck shell=bash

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

# apt_open DIR SUITE ARCH: make a state in DIR, for the functions below.
# The host's apt.conf still applies, for its proxy, but its hooks do not run.
apt_open()
{
	apt_dir=$1
	mkdir -p "$apt_dir"/{lists/partial,cache,debs,empty}
	touch "$apt_dir/status"
	apt_sources "$2" >"$apt_dir/sources.list"
	cat >"$apt_dir/apt.conf" <<-END
		#clear APT::Architectures;
		#clear APT::Default-Release;
		#clear APT::Update;
		APT::Architecture "$3";
		APT::Architectures { "$3"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::Cache "$apt_dir/cache";
		Dir::Etc::SourceList "$apt_dir/sources.list";
		Dir::Etc::SourceParts "$apt_dir/empty";
		Dir::Etc::Preferences "$apt_dir/status";
		Dir::Etc::PreferencesParts "$apt_dir/empty";
		Dir::State::Lists "$apt_dir/lists";
		Dir::State::Status "$apt_dir/status";
	END
	if [[ $2 == *-* ]]; then
		echo "APT::Default-Release \"$2\";" >>"$apt_dir/apt.conf"
	fi
	apt-get -c "$apt_dir/apt.conf" -qq --error-on=any update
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
