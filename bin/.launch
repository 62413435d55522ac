# Sourced by the launchers: builds a module's runnable jar when it is missing or older than the
# sources, then runs it.   launch MODULE ARTIFACT [ARGUMENT...]
# shellcheck shell=sh
launch() {
  root=$(cd "$(dirname "$0")/.." && pwd)
  module=$1
  jar=$root/$module/target/$2-all.jar
  shift 2
  if [ ! -f "$jar" ] || [ -n "$(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/main -newer "$jar" | head -n 1)" ]; then
    echo "Building $module..." >&2
    (cd "$root" && mvn -B -q -Dquick -DskipTests -pl "$module" -am package </dev/null >&2) || exit 2
    touch "$jar"
  fi
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -jar "$jar" "$@"
}
