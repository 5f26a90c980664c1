# The mean and the largest exclusive time of the heaviest regions:
#   rankfold show run.h5 --view flat --top 12 --format tsv > regions.tsv
#   gnuplot -c jobs/plots/regions.gp regions.tsv regions.svg
set terminal svg size 800,460 noenhanced background "white"
set output ARG2
set datafile separator tab
set datafile columnheaders
set xlabel "exclusive time (s)"
set xrange [0:*]
set yrange [*:*] reverse
set offsets 0, 0, 0.6, 0.6
set border 3
set tics nomirror
set key bottom right
set style fill solid noborder

# The row that sums the other regions has no mean, so gnuplot leaves it out.
plot ARG1 using (0):0:(0):"mean":($0 - 0.3):($0 + 0.3):ytic(strcol("name")[1:36]) \
         with boxxyerror linecolor "#56b4e9" title "mean", \
     ARG1 using "max":0 with points pointtype 7 pointsize 0.7 linecolor "#d55e00" title "largest"
