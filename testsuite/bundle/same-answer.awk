# Usage: awk -v regrouped="NAME..." -f same-answer.awk EXPECTED ACTUAL
#
# Succeeds if two outputs agree.  The lines "value NAME NUMBER" with a regrouped name hold sums that
# the program lets be regrouped.  At full size, with hundreds of millions of terms, they agree to 1
# in 10^8.
NR == FNR { wanted[++lines] = $0; next }
{ seen++ }
($0 "") == (wanted[seen] "") { next }
{
    split(wanted[seen], want)
    if ($1 != "value" || want[1] != "value" || $2 != want[2] || $3 !~ /^-?[0-9]/ ||
        !index(" " regrouped " ", " " $2 " ") || ($3 - want[3]) ^ 2 > (1e-8 * want[3]) ^ 2)
        differs = 1
}
END { exit differs || seen != lines }
