# Run gnuplot on this file, in its folder, to draw it again.
name = 'allocation'
heading = 'Allocation rate, with 95% intervals across forks'
subheading = 'The heap is 8 GB and pre-touched, as for the published figures.'
axis = 'million objects a second'
groups = 8
top = 4604.08
data = './' . name . '.tsv'
pixels = groups > 6 ? 150 * groups : 960
or_zero(n) = valid(n) ? column(n) : 0
lesser(a, b) = a < b ? a : b
label_height(n) = lesser(or_zero(n) + or_zero(n + 1), 0.94 * top)
set encoding utf8
set terminal svg size pixels,560 noenhanced font 'sans,12' background 'white'
set output './' . name . '.svg'
set datafile separator tab
set title heading . "\n" . subheading
set ylabel axis
set xrange [-0.6:groups - 0.4]
set yrange [0:top]
set border 3
set xtics nomirror scale 0
set ytics nomirror
set grid ytics
set key below Left reverse
set style arrow 1 heads size screen 0.004,90 fixed linecolor 'black'
set style fill solid noborder
kind0 = 'gclab'
kind1 = 'HotSpot, this machine'
kind2 = 'HotSpot 13, as published'
width = 0.84 / 3
set boxwidth 0.94 * width
plot data using 0:(0):xticlabels(1) with dots linecolor 0 notitle, \
    data using ($0 -1 * width):2 with boxes linecolor '#0072b2' title kind0, \
    data using ($0 -1 * width):($2 - $3):(0):(2 * $3) with vectors arrowstyle 1 notitle, \
    data using ($0 -1 * width):(label_height(2)):(strcol(4)) with labels offset 0,0.7 font ',9' notitle, \
    data using ($0 +0 * width):5 with boxes linecolor '#e69f00' title kind1, \
    data using ($0 +0 * width):($5 - $6):(0):(2 * $6) with vectors arrowstyle 1 notitle, \
    data using ($0 +0 * width):(label_height(5)):(strcol(7)) with labels offset 0,0.7 font ',9' notitle, \
    data using ($0 +1 * width):8 with boxes linecolor '#999999' title kind2, \
    data using ($0 +1 * width):($8 - $9):(0):(2 * $9) with vectors arrowstyle 1 notitle, \
    data using ($0 +1 * width):(label_height(8)):(strcol(10)) with labels offset 0,0.7 font ',9' notitle
set terminal pngcairo size pixels,560 noenhanced font 'sans,11'
set output './' . name . '.png'
replot
