SELECT assert_true(abs(sum(pow(sin(amount), 2) + pow(cos(amount), 2)) - {rows}) < 1
  AND sum(length(translate(note, '0123456789', 'ghijklmnop'))) = 64 * {rows})
FROM facts;
