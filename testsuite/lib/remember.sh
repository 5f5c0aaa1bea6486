#!/bin/sh
# Usage: remember.sh FOLDER COMPILER ARGUMENT...
#
# Stands in for a compiler that the plugin runs, with arguments that end in "SOURCE -o PRODUCT".  If
# it has succeeded on the same text with the same flags, the product and the messages come from
# FOLDER.  Most tests generate the same code at each level of optimisation.
set -eu

folder=$1
shift
source='' flag='' product=''
for argument; do
    source=$flag flag=$product product=$argument
done
case $flag,$source in
-o,*/c2cuda-??????/*) ;;
*) exec "$@" ;;
esac

# The plugin's scratch folder has a new name each time.
key=$({
    printf '%s\n' "$@" | sed 's|/c2cuda-[^/=]*||'
    cat "$source"
} | sha256sum)
memory=$folder/${key%% *}
if [ -f "$memory.product" ]; then
    cp "$memory.product" "$product"
    exec cat "$memory.messages"
fi
status=0
"$@" >"$memory.messages" 2>&1 || status=$?
[ $status -ne 0 ] || cp "$product" "$memory.product"
cat "$memory.messages"
exit $status
