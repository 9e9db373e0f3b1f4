<< config >>-- v<< old >> of << model >>, served from v<< new >> until it retires. Written once by `dcg migrate`.
select
<% for name, value in columns %>
    << value >><< "" if value == name else " as " ~ name >><< "" if loop.last else "," >>
<% endfor %>
from {{ ref('<< model >>', v=<< new >>) }}
