# The communication matrix of a trace:
#   rankfold show run.h5 --view messages --format tsv > messages.tsv
#   gnuplot -c jobs/plots/messages.gp messages.tsv messages.svg
set terminal svg size 560,460 noenhanced background "white"
set output ARG2
set datafile separator tab
set datafile columnheaders
set xlabel "receiver"
set ylabel "sender"
set cblabel "bytes"
set autoscale fix
set yrange [*:*] reverse
set cbrange [0:*]
set size ratio -1
set palette defined (0 "#fdebd9", 1 "#c85200")
set style fill solid noborder

plot ARG1 using "receiver":"sender":(0.5):(0.5):"bytes" with boxxyerror linecolor palette notitle
