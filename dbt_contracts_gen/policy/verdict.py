"""From what the rules found to what the user is told."""

from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from dbt_contracts_gen.compare.contracts import Pair
from dbt_contracts_gen.model.finding import Finding, Waiver
from dbt_contracts_gen.policy.bumps import version_steps
from dbt_contracts_gen.policy.severity import configured
from dbt_contracts_gen.policy.standing import Standings, for_writers, if_free, standing_of
from dbt_contracts_gen.policy.waivers import in_force, waived
from dbt_contracts_gen.rules import Context, judge
from dbt_contracts_gen.settings.check import CheckSettings


class SeverityRules(Struct, frozen=True):
    context: Context
    standings: Standings = field(default_factory=dict)
    settings: CheckSettings = field(default_factory=CheckSettings)
    waivers: Sequence[Waiver] = ()

    def weigh(self, findings: Iterable[Finding]) -> list[Finding]:
        weighed = []
        waivers = in_force(self.waivers, self.context.today, self.settings.max_waiver_days)
        for finding in findings:
            standing = standing_of(finding, self.standings)
            if kept := configured(for_writers(finding, standing), standing, self.settings):
                weighed.append(waived(if_free(kept, standing), waivers))
        return weighed

    def bump_findings(self, pairs: Sequence[Pair], weighed: Sequence[Finding]) -> list[Finding]:
        return self.weigh(judge(version_steps(pairs, weighed), self.context))
