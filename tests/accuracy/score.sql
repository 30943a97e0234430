-- Errors are in per cent of the measured cycles. The spread is from the 5th percentile to the median. A program's time
-- leaves out that of an empty one, which is the kernel's making and ending of a process.
CREATE TABLE result AS
SELECT *, 100 * (predicted - measured) / measured AS error
FROM (SELECT name, subset, kind, variant_of, instructions, p.cycles AS predicted,
             1.0 * m.cycles - iif(kind = 'program', (SELECT cycles FROM measured WHERE name = 'empty_program'), 0) AS measured,
             100.0 * (median - percentile_5) / m.cycles AS spread, quiet_samples + 0 = 0 AS was_busy
      FROM predicted AS p JOIN measured AS m USING (name));

CREATE VIEW ranked AS
SELECT *, count(*) OVER family AS n,
       row_number() OVER (family ORDER BY abs(error)) AS by_error,
       rank() OVER (family ORDER BY predicted) - rank() OVER (family ORDER BY measured) AS displacement
FROM result WINDOW family AS (PARTITION BY kind, subset);

-- What counting instructions would give: their number times the constant that suits the tuning set best.
CREATE TABLE scale AS
SELECT a.kind, a.measured / a.instructions AS factor,
       avg(abs(b.instructions * a.measured / a.instructions / b.measured - 1)) AS error
FROM result AS a JOIN result AS b USING (kind, subset) WHERE subset = 'tuning' GROUP BY a.name;

CREATE VIEW pair AS
SELECT a.name || '/' || b.name AS name, a.subset, a.measured / b.measured AS measured, a.predicted / b.predicted AS predicted
FROM result AS a JOIN result AS b ON b.name = a.variant_of;

CREATE VIEW verdict AS
SELECT *, max(measured / predicted, predicted / measured) <= 1.25 AS is_close, max(measured, 1 / measured) > 1.15 AS differs,
       (measured > 1) = (predicted > 1) AS is_in_order
FROM pair;

SELECT printf('%s%-24s %-8s %-9s %12s %12s %8s %7s', char(10), 'name', 'kind', 'set', 'measured', 'predicted', 'error', 'spread');
SELECT printf('%-24s %-8s %-9s %,12d %,12d %+7.1f%% %6.1f%%%s', name, kind, subset, measured, predicted, error, spread,
              iif(was_busy, '  no quiet sample', ''))
FROM result ORDER BY kind, subset DESC, abs(error) DESC;

SELECT printf('%s%-44s %-9s %9s %9s', char(10), 'ratio of a pair', 'set', 'measured', 'predicted') FROM pair LIMIT 1;
SELECT printf('%-44s %-9s %9.2f %9.2f  %s', name, subset, measured, predicted,
              CASE WHEN differs AND NOT is_in_order THEN 'WRONG ORDER' WHEN is_close THEN 'ok' ELSE 'OFF' END)
FROM verdict ORDER BY subset DESC, name;

SELECT printf('%s%-8s %-9s %5s %10s %7s %7s %11s %17s', char(10), 'kind', 'set', 'count', 'mean error', 'median', 'bias',
              'correlation', 'instruction count');
SELECT printf('%-8s %-9s %5d %9.1f%% %6.1f%% %+6.1f%% %11.3f %s', kind, subset, n, avg(abs(error)),
              avg(abs(error)) FILTER (WHERE by_error IN ((n + 1) / 2, n / 2 + 1)), avg(error),
              1 - 6.0 * sum(displacement * displacement) / (n * (n * n - 1)),
              iif(factor IS NULL, '', printf('%16.1f%%', 100 * avg(abs(instructions * factor / measured - 1)))))
FROM ranked LEFT JOIN (SELECT kind, factor, min(error) FROM scale GROUP BY kind) USING (kind)
GROUP BY kind, subset ORDER BY kind, subset DESC;

SELECT printf('pairs    %-9s %d of %d within 1.25 times; %d of %d that differ by 15%% in the right order', subset,
              sum(is_close), count(*), sum(differs AND is_in_order), sum(differs))
FROM verdict GROUP BY subset ORDER BY subset DESC;
