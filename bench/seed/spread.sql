ANALYZE seed_problems, seed_wordings (id, problem_id), seed_arrivals;

CREATE TEMP TABLE seed_facts ON COMMIT DROP AS
SELECT a.*, w.problem_id, w.agent, w.category, w.defect, w.operation, w.score, w.criticality
FROM seed_arrivals a JOIN seed_wordings w ON w.id = a.wording ORDER BY a.id;
ANALYZE seed_facts;

-- OFFSET 0 keeps the rows in the order of their arrival, as they would lie on disk.
INSERT INTO reports (id, workspace, origin, source, via, received_at, body, triaged_at, problem_id, title, agent, category,
                     operation, score, criticality, assessment, assessed_evidence, grouping_reason, resembles, request_ids)
SELECT f.id, 'default', 'default', f.source, 'http', f.received_at, w.body, f.received_at, f.problem_id, w.title, f.agent, f.category,
       f.operation, f.score, f.criticality, w.assessment, 1, CASE WHEN f.turn > 0 THEN 'Same operation and status, and the same rare words.' ELSE '' END,
       CASE WHEN f.turn > 0 THEN jsonb_build_array(jsonb_build_object('problem_id', f.problem_id, 'score', 0.95)) END,
       CASE WHEN f.turn % 3 = 1 THEN ARRAY['req_' || left(md5(f.id), 14)] END
FROM seed_facts f, LATERAL (SELECT body, title, assessment FROM seed_wordings WHERE id = f.wording OFFSET 0) w;

INSERT INTO report_words (report_id, workspace, words)
SELECT f.id, 'default', (SELECT words FROM seed_wordings WHERE id = f.wording) FROM seed_facts f;

-- Of the problems that have been quiet for a week, half are fixed and a tenth ignored. A fifth of all are accepted.
-- They are spread over 11 teams. A seventh are assigned, and one in 13 has a priority.
INSERT INTO problems (id, workspace, origin, version, status, resolution, resolved_at, fixed_from, accepted_at, accepted_report,
                      first_report_id, best_id, title, category, operation, status_code, score, defect_score, criticality, critical_reason,
                      critical_at, report_count, source_count, agents, first_seen, last_seen, spread_at, rank,
                      assignee, priority, route)
SELECT p.id, 'default', 'default', s.reports,
       CASE WHEN d.resolution <> '' THEN 'resolved' WHEN d.accepted THEN 'reviewed' ELSE 'open' END, d.resolution,
       CASE WHEN d.resolution <> '' THEN s.last_seen + interval '1 day' END,
       CASE WHEN d.resolution = 'fixed' THEN s.last_seen + interval '1 day' END,
       CASE WHEN d.accepted THEN s.first_seen END, CASE WHEN d.accepted THEN s.first_report_id ELSE '' END,
       s.first_report_id, best.id, w.title, w.category, w.operation, w.status_code, w.score, s.defect_score, s.criticality,
       coalesce(w.assessment->>'critical_reason', ''), s.critical_at, s.reports, p.source_count, s.agents, s.first_seen, s.last_seen, p.spread_at, p.rank,
       CASE WHEN p.number % 7 > 0 THEN '' WHEN p.number % 9 = 0 THEN 'admin' ELSE 'dev' || p.number % 9 END,
       CASE WHEN p.number % 13 = 3 THEN (ARRAY['urgent', 'high', 'low'])[1 + p.number % 3] ELSE '' END,
       jsonb_build_object('team', 'team' || p.number % 11)
FROM seed_problems p
JOIN (
    SELECT problem_id, count(*) AS reports, min(id) AS first_report_id, coalesce(max(score) FILTER (WHERE defect), 0) AS defect_score,
           max(criticality) AS criticality, max(received_at) FILTER (WHERE criticality > 0) AS critical_at,
           array_agg(DISTINCT agent) AS agents, min(received_at) AS first_seen, max(received_at) AS last_seen
    FROM seed_facts GROUP BY problem_id
) s ON s.problem_id = p.id
JOIN (SELECT DISTINCT ON (problem_id) problem_id, id, wording FROM seed_facts WHERE turn < 8 ORDER BY problem_id, score DESC, id) best ON best.problem_id = p.id
JOIN seed_wordings w ON w.id = best.wording,
LATERAL (
    SELECT p.number % 5 = 2 AS accepted, CASE
        WHEN s.last_seen > now() - interval '7 days' OR p.number % 10 > 5 THEN '' WHEN p.number % 10 = 5 THEN 'ignored' ELSE 'fixed'
    END AS resolution
) d
ORDER BY p.id;

INSERT INTO exemplars (workspace, problem_id, family, submission_id, version, operation, fingerprint, profile)
SELECT 'default', w.problem_id, w.family, f.id, w.version, w.operation, w.fingerprint, w.profile
FROM seed_facts f JOIN seed_wordings w ON w.id = f.wording WHERE f.turn < 8 AND w.profile IS NOT NULL ORDER BY f.id;
SELECT setval('exemplar_families', max(family)) FROM exemplars;

INSERT INTO problem_sources (problem_id, party, source, workspace, reported, critical, last_seen)
SELECT problem_id, source, source, 'default', true, max(criticality) > 0, max(received_at) FROM seed_facts GROUP BY 1, 2 ORDER BY 1, 2;

INSERT INTO problem_hours (problem_id, hour, workspace, reports, observations)
SELECT problem_id, date_trunc('hour', received_at, 'UTC'), 'default', count(*), 0 FROM seed_facts GROUP BY 1, 2 ORDER BY 1, 2;

INSERT INTO suggestions (problem_id, other_id, workspace, score, reason)
SELECT previous, id, 'default', 0.4, 'Alike, but not enough to be sure.'
FROM (SELECT id, lag(id) OVER (PARTITION BY operation, status_code ORDER BY id) AS previous FROM problems) pairs WHERE previous IS NOT NULL;

INSERT INTO events (workspace, problem_id, at, kind, actor, detail, announce)
SELECT 'default', p.id, e.at, e.kind, e.actor, e.detail, e.kind IN ('critical', 'resolved') FROM problems p, LATERAL (VALUES
    (p.first_seen, 'founded', '', 'No earlier problem matched.'),
    (CASE WHEN p.criticality > 0 THEN p.first_seen END, 'critical', '', p.critical_reason),
    (p.first_seen, 'decided', '', 'Slack: stored as a preview.'),
    (p.first_seen, 'decided', '', 'GitHub: stored as a preview.'),
    (p.accepted_at, 'accepted', 'admin', 'Accepted.'),
    (p.resolved_at, 'resolved', 'admin', 'Resolved.')
) e (at, kind, actor, detail)
WHERE e.at IS NOT NULL ORDER BY e.at;

INSERT INTO deliveries (subject_id, destination, workspace, state)
SELECT p.id, d.destination, 'default', CASE WHEN d.wanted THEN 'preview' ELSE 'none' END FROM problems p, LATERAL (VALUES
    ('slack', p.criticality > 0), ('github', p.defect_score >= 0.4 OR p.source_count >= 3 OR p.accepted_at IS NOT NULL)
) d (destination, wanted);

INSERT INTO wakeups (subject_id, workspace, counts_from) SELECT DISTINCT subject_id, workspace, now() FROM deliveries WHERE state = 'preview';

INSERT INTO releases (workspace, version, commit, environment, released_at)
SELECT 'default', 'v1.' || day, md5(day::text), 'production', now() - (85 - day) * interval '1 day' FROM generate_series(1, 84) day;

INSERT INTO trend_hours (hour, workspace, reports, claimed, verified, observations)
SELECT date_trunc('hour', received_at, 'UTC'), 'default', count(*), count(*) FILTER (WHERE criticality = 1), 0, 0 FROM seed_facts GROUP BY 1;

INSERT INTO trend_parts (hour, workspace, dimension, value, reports)
SELECT date_trunc('hour', f.received_at, 'UTC'), 'default', d.dimension, d.value, count(*)
FROM seed_facts f, LATERAL (VALUES ('operation', f.operation), ('category', f.category), ('agent', f.agent)) d (dimension, value)
GROUP BY 1, 3, 4 ORDER BY 1;

-- Every span starts with everything. The next fold takes out what is too old for it.
INSERT INTO trend_totals (days, workspace, dimension, value, reports)
SELECT s.days, 'default', t.dimension, t.value, t.reports
FROM trend_spans s, (SELECT dimension, value, sum(reports) AS reports FROM trend_parts GROUP BY 1, 2) t;

DO $$
DECLARE i record;
BEGIN
    FOR i IN SELECT definition FROM seed_indexes LOOP EXECUTE i.definition; END LOOP;
END $$;
ALTER TABLE reports ENABLE TRIGGER USER;
