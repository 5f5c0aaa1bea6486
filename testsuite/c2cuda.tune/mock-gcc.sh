#!/bin/sh
# A compiler of two regions, "a" and "b", whose speeds and faults follow from their plans.  The
# program that it makes sends a profile and prints its number and its input.
for word; do
    case $word in
    -fplugin-arg-c2cuda-tuning=*) plans=${word#*=} ;;
    -fplugin-arg-c2cuda-tuning-trial=*) units=${word#*=} ;;
    -o*) output=${word#-o} ;;
    esac
done
a=$(sed -n 's/^winner region=a .*plan=//p' "$plans")
b=$(sed -n 's/^winner region=b .*plan=//p' "$plans")

fault=:
case $a in
'') seconds=1 ;;
unroll:400) seconds=0.5 ;;
unroll:200) seconds=0.1 fault='echo wrong' ;;
unroll:800) seconds=0.1 fault='kill -SEGV $$' ;;
lanes:0) seconds=0.1 fault='exec sleep 600' ;;
lanes:1) exit 1 ;;
avx512:0) exec sleep 600 ;;
*) seconds=0.9 ;;
esac
# This plan is lucky in its first runs only.
# shellcheck disable=SC2016 # The program expands it.
[ "$b" = packing:0 ] && lucky='$(echo >>lucky; [ "$(wc -l <lucky)" -le 3 ] && echo 0.5 || echo 1)'
# Or it gains 8%, on a machine that slows down with each run.
[ "$b" = packing:0 ] && pace=100 || pace=108
[ -n "${DRIFT-}" ] && lucky="\$(echo >>runs; echo \$(((30 + \$(wc -l <runs)) * $pace)))"

code() {
    echo "$1" | cksum | cut -d ' ' -f 1
}
cat >"$units/unit" <<END
c2cuda-tuning 1
built region=a target=cpu file=m.c line=1 function=f code=$(code "$a") choices=unroll:200,unroll:400,unroll:800,lanes:0,lanes:1,avx512:0
built region=b target=cpu file=m.c line=2 function=f code=$(code "$b") choices=packing:0
end
END
cat >"$output" <<END
#!/bin/sh
echo '{"regions": [{"file": "m.c", "line": 1, "function": "f", "seconds": 7${seconds#[01]}, "opening_seconds": $((7 - ${seconds%.*}))},
    {"file": "m.c", "line": 2, "function": "f", "seconds": '"${lucky:-1}"'}]}' >"\$C2CUDA_PROFILE"
echo "process \$\$ read \$(tee -a inputs)"
$fault
END
chmod +x "$output"
