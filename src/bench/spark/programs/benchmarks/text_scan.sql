SELECT assert_true(sum(length(value)) = 99 * {rows}) FROM lines;
