# Functions that tell the agent's changes from everything else in a checkout.
# Each works on the repository in the current directory, and leaves its index and branch alone.
#
# A baseline is a pair of trees. refs/baseline/before is what the agent's work was when the runner
# began a checkout, a merge or a setup, and refs/baseline/after is what the files were when that ended.
# No agent works while the second is missing, so whoever comes next may fill it in, also after a crash.

tmp=$(mktemp -d "$(git rev-parse --absolute-git-dir)/tmp.XXXXXX")
trap 'rm -rf "$tmp"' EXIT
tab=$(printf '\t')

known() { git rev-parse --quiet --verify "$1" || true; }

has_commit() ( [ -e "./$1/.git" ] && cd "./$1" && [ -n "$(known HEAD)" ] )

# unquote_dir makes a path of $dir, which git has printed in quotes if it holds a quote, a backslash or a control character.
unquote_dir() {
	case $dir in \"*) dir=$(printf -- "$(printf %s "$dir" | sed 's/^"//; s/"$//; s/\\\\/\\134/g; s/\\"/\\042/g; s/%/%%/g')") ;; esac
}

# links prints the paths of the submodules in the tree $1.
links() { git ls-tree -r -d "$1" | grep '^160000' | cut -f2-; }

# unmoved succeeds if the submodule $1 is where the runner put it, and has never been elsewhere.
unmoved() (
	[ -e "./$1/.git" ] && cd "./$1" && [ ! -s "$(git rev-parse --git-path logs/HEAD)" ] &&
		[ "$(known refs/teamboard/placed)" = "$(git rev-parse HEAD)" ]
)

# files_tree prints the tree of all files. With an argument it reads each one again, since a
# filter's effect shows only then.
files_tree() (
	index=$(git rev-parse --git-path index)
	git ls-files --stage >"$tmp/entries"
	export GIT_INDEX_FILE="$tmp/index"
	rm -f "$GIT_INDEX_FILE"
	if [ ! -e "$index" ]; then
		git read-tree HEAD
	elif [ $# -gt 0 ]; then
		git update-index --index-info <"$tmp/entries"
	else
		cp -p "$index" "$GIT_INDEX_FILE"
	fi
	# Adding fails on a repository with no commit, unless it is linked already. Any id will do for a link that is never pushed.
	git ls-files --others --exclude-standard | sed -n 's|/\("*\)$|\1|p' | while IFS= read -r dir; do
		unquote_dir
		has_commit "$dir" || git update-index --add --replace --cacheinfo "160000,$(git hash-object -t tree /dev/null),$dir"
	done
	git add --all --sparse
	# A merge or a rebase moves a link and not its submodule, and adding would move the link back.
	grep '^160000 [0-9a-f]* 0' "$tmp/entries" | while IFS=$tab read -r entry dir; do
		unquote_dir
		if unmoved "$dir"; then printf '%s\t%s\0' "$entry" "$dir" | git update-index -z --index-info; fi
	done
	git write-tree
)

begin_baseline() {
	printf 'update refs/baseline/before %s\nupdate refs/baseline/head HEAD^{tree}\ndelete refs/baseline/after\n' "$1" | git update-ref --stdin
}

end_baseline() {
	if [ -n "$(known refs/baseline/before)" ] && [ -z "$(known refs/baseline/after)" ]; then
		# A submodule that the setup moved is measured from its new commit.
		if [ -n "$place" ] && [ "$(known refs/baseline/head)" != "$(known "HEAD^{tree}")" ]; then
			git update-ref refs/baseline/before "HEAD^{tree}"
		fi
		after=$(files_tree again)
		git update-ref refs/baseline/after "$after"
	fi
}

# without_baseline prints the tree $1 with the baseline's changes undone. Where those cannot be
# told from the agent's, the file stays as the agent left it, and is named in $tmp/inseparable.
without_baseline() (
	before=$(known refs/baseline/before) after=$(known refs/baseline/after)
	if [ "$before" = "$after" ]; then echo "$1" && exit; fi
	export GIT_INDEX_FILE="$tmp/index"
	rm -f "$GIT_INDEX_FILE"
	git read-tree -i -m --aggressive "$after" "$before" "$1"
	git ls-files --unmerged >"$tmp/entries"
	while IFS=$tab read -r entry name; do
		set -- $entry
		if [ "$name" != "$last" ]; then texts= last=$name; fi
		case $1 in 100*) git cat-file blob "$2" >"$tmp/$3" && texts=$texts$3 ;; esac
		case $3 in 1) mode_after=$1 ;; 2) mode_before=$1 ;; esac
		if [ "$3" != 3 ]; then
			set -- 0 "$2"
		elif [ "$texts" = 123 ]; then
			if [ "$1" = "$mode_after" ]; then set -- "$mode_before" "$2"; fi
			if git merge-file --quiet "$tmp/3" "$tmp/1" "$tmp/2" 2>/dev/null; then
				set -- "$1" "$(git hash-object -w --no-filters "$tmp/3")"
			elif ! cmp -s "$tmp/1" "$tmp/2"; then
				printf '%s\n' "$name" >>"$tmp/inseparable"
			fi
		fi
		printf '%s %s\t%s\n' "$1" "$2" "$name"
	done <"$tmp/entries" >"$tmp/resolved"
	git update-index --index-info <"$tmp/resolved"
	git write-tree
)

# work_tree prints the tree of the agent's work.
work_tree() (
	end_baseline
	files=$(files_tree)
	without_baseline "$files"
)

# with_paths prints the tree $1 with the paths on standard input as they are in $2.
with_paths() (
	export GIT_INDEX_FILE="$tmp/index"
	rm -f "$GIT_INDEX_FILE"
	git read-tree "$1" </dev/null
	git reset --quiet "$2" --pathspec-from-file=- --pathspec-file-nul
	git write-tree
)

# each_repository runs the function $1 here and in every repository inside, with $tree set
# to the agent's work there, and $place to its path, which is empty at the top.
each_repository() {
	tree=$(work_tree)
	"$1"
	links "$tree" | while IFS= read -r dir; do
		unquote_dir
		if has_commit "$dir"; then (cd "./$dir" && place=${place:+$place/}$dir && each_repository "$1") </dev/null; fi
	done
}

# has_strays succeeds if the submodule $1 has files and no commit. The runner's own repository may be there, from a checkout that failed.
has_strays() {
	{ [ ! -e "./$1/.git" ] || { [ -e "./$1/.git/runner.config" ] && ! has_commit "$1"; }; } && ls -A "./$1" 2>/dev/null | grep -qvxF .git
}

# strays is for each_repository. It prints the submodules that are not checked out and yet have files, which git does not see.
strays() {
	links "$tree" | while IFS= read -r dir; do
		unquote_dir
		if has_strays "$dir"; then printf '%s\0' "${place:+$place/}$dir"; fi
	done
}

# unpublished prints one of the given commits, or of their ancestors, that did not come from the remote.
unpublished() {
	# The runner lists the remote's tags under refs/teamboard. A clone that the agent made has no such list.
	if git config remote.origin.url >/dev/null; then tags=--tags; else tags=; fi
	git rev-list -1 "$@" --not --remotes --glob=refs/teamboard $tags
}

place= last=
