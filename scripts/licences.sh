# Functions that gather licence texts under $share/licenses, for install.sh and dist.sh to source.

# licences NAME FILE... keeps the texts under a name.
licences() {
  local name=$1
  shift
  if [ $# -eq 0 ]; then
    echo "warning: found no licence text for $name; add it before you pass this on" >&2
    return
  fi
  mkdir -p "$share/licenses/$name"
  cp -RL "$@" "$share/licenses/$name"
  chmod -R u+w "$share/licenses/$name"
}

# go_licences keeps those of Go, and of every module that the command links.
go_licences() {
  licences go "$(go env GOROOT)"/LICEN[S]E
  local format='{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}'
  go list -deps -f "$format" ./cmd/edscore | sort -u | while read -r module dir; do
    [ -z "$module" ] || licences "$module" "$dir"/{LICEN[SC]E,[Ll]icen[sc]e,COPYING,NOTICE}*
  done
}
