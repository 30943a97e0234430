my (%count, %after);
while (<>) {
    my @words = /\w+/g;
    $count{$_}++ for @words;
    $after{$words[0]} .= "$words[-1] " if @words;
    last if $. == 2500;
}
print "$_ $count{$_}\n" for (sort { $count{$b} <=> $count{$a} || $a cmp $b } keys %count)[0 .. 19];
