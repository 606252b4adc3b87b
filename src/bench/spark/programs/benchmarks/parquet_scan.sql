SELECT assert_true(max(id) = {rows} - 1 AND sum(length(note)) = 64 * {rows}) FROM facts;
