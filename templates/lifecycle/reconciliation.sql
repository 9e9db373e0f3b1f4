-- Fails when v<< old >> and v<< new >> of << model >> disagree<< " on which keys exist" if keys_only else "" >>.
-- Written once by `dcg migrate`, so it is yours to edit. `dcg retire` removes it.
<% if only_warns %>
-- It only warns, because dcg could not tell which columns were meant to change. Take those out of
-- the lists below, and then delete the next line.
{{ config(severity='warn') }}
<% endif %>
<% if group %>
{{ config(group='<< group >>') }}
<% endif %>
with old_version as (
    select<< " distinct" if keys_only else "" >>
<% for column in columns %>
        << column.old >><< "" if column.old == column.name else " as " ~ column.name >><< "" if loop.last else "," >>
<% endfor %>
    from {{ ref('<< model >>', v=<< old >>) }}
),

new_version as (
    select<< " distinct" if keys_only else "" >>
<% for column in columns %>
        << column.new >><< "" if column.new == column.name else " as " ~ column.name >><< "" if loop.last else "," >>
<% endfor %>
    from {{ ref('<< model >>', v=<< new >>) }}
),

both_versions as (
<% for side, other, sign, has_more in [
    ("old_version", "new_version", 1, old_may_have_more),
    ("new_version", "old_version", -1, new_may_have_more),
] %>
    select << side >>.*, << sign >> as dcg_side from << side >>
<% if has_more %>
    -- It may hold rows that the other version does not.
    inner join << other >> on <% for name in key %><< side >>.<< name >> = << other >>.<< name >><< "" if loop.last else " and " >><% endfor %>

<% endif %>
<% if loop.first %>
    union all
<% endif %>
<% endfor %>
)

select
<% for column in columns %>
    << column.name >>,
<% endfor %>
    case when sum(dcg_side) > 0 then 'v<< old >>' else 'v<< new >>' end as dcg_only_in
from both_versions
group by << columns | map(attribute="name") | join(", ") >>
having sum(dcg_side) <> 0
