# Prints the ThreadSanitizer reports that are about our code, and fails if there are any.
#
# The libraries are not built with the sanitizer, which so misses their atomics and reports races
# inside them. A race is ours if our code made both accesses; any other report, if it made the first.
/^WARNING: ThreadSanitizer/ { report = ""; stacks = ours = 0; needed = /data race/ ? 2 : 1 }
{ report = report $0 "\n" }
/^ +#0 / { stacks++; looking = stacks <= needed }
looking && /^ +#[0-9]+ / && !/libtsan|\/usr\/include\// {
    ours += index($0, " " root "/") > 0
    looking = 0
}
/^SUMMARY: ThreadSanitizer/ && ours == needed { printf "%s", report; found++ }
END {
    print "ThreadSanitizer: " found + 0 " reports about our code"
    exit found > 0
}
