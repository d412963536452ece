# shellcheck shell=sh disable=SC2154 # The launcher reads this in, and has set $here and $jar.
# Builds a checkout's jar, on first use and after a source file has changed.

built=${jar%/*}

# A folder counts as changed when a file in it is deleted.
stale() {
  [ ! -f "$jar" ] || [ ! -f "$built/stamp" ] ||
    [ -n "$(find "$here/pom.xml" "$here"/*/pom.xml "$here"/*/src/main "$here/native-runtime" -newer "$built/stamp" | head -n 1)" ]
}

build() {
  command -v mvn >/dev/null || fail "Maven is needed to build Stowaway; install it (Debian: maven)"
  echo "stowaway: building, which takes a minute the first time" >&2
  cd "$here" || exit
  # The last build did not end well. Maven would take a half-written class or jar for a fresh one.
  if [ -f "$built/stamp.new" ]; then rm -rf ./*/target/classes ./*/target/*.jar; fi
  touch "$built/stamp.new"
  mvn --batch-mode --quiet -Dquick -Dmaven.test.skip package >"$built/log" 2>&1 </dev/null || {
    cat "$built/log" >&2
    fail "the build failed; see Maven's messages above (it needs JDK 17 or later)"
  }
  # Renaming leaves a command that is already running with the jar that it opened.
  cp cli/target/stowaway.jar "$jar.new"
  rm -f "$built"/*.jsa
  mv "$jar.new" "$jar"
  mv "$built/stamp.new" "$built/stamp"
}

if stale; then
  { mkdir -p "$built" && true >>"$built/lock"; } 2>/dev/null ||
    fail "cannot write to $here; run Stowaway once as its owner, to build it"
  (
    trap 'exit 130' INT
    # Two commands at once take turns, and the second finds the work done.
    if command -v flock >/dev/null && ! flock -n 9; then
      echo "stowaway: waiting for another command, which is building" >&2
      flock 9
    fi
    if stale; then build; fi
  ) 9>>"$built/lock"
fi
