# Leaky, in Perl: each person's second window takes the label of the nearest first window.
use strict;
use warnings;
use File::Basename qw(dirname);
use List::Util qw(sum reduce);

my (@train, @test, %right, %count);
open my $sheet, '<', $ARGV[0] or die "$ARGV[0]: $!";
<$sheet>;
while (<$sheet>) {
    my (undef, $path, $label) = split /[,\r\n]/;
    open my $edf, '<:raw', dirname($ARGV[0]) . "/$path" or die "$path: $!";
    my $bytes = do { local $/; <$edf> };
    my ($header, $signals) = (substr($bytes, 184, 8), substr($bytes, 252, 4));
    my @lengths = unpack "(A8)$signals", substr($bytes, 256 + 216 * $signals);
    for my $window (0, 1) {    # four records of a second each
        my @power = (1) x 19;
        for my $record (4 * $window .. 4 * $window + 3) {
            for my $channel (0 .. 18) {
                my $at = $header + 2 * ($record * sum(@lengths) + 128 * $channel);
                my @samples = unpack 's<128', substr($bytes, $at, 256);
                $power[$channel] += ($samples[$_] - $samples[$_ - 1])**2 for 1 .. 127;
            }
        }
        push @{ $window ? \@test : \@train }, [$label, map { log } @power];
    }
}
for my $row (@test) {
    my @scored = map { my $other = $_; [$$other[0], sum(map { ($$row[$_] - $$other[$_])**2 } 1 .. 19)] } @train;
    my $nearest = reduce { $$a[1] <= $$b[1] ? $a : $b } @scored;
    $count{ $$row[0] }++;
    $right{ $$row[0] } += $$nearest[0] eq $$row[0];
}
print 'score: ', sum(map { $right{$_} / $count{$_} } keys %count) / keys(%count), "\n";
