"""Differences in what a model guarantees about its rows."""

from enum import Enum

from dbt_contracts_gen.compare.changes import Change, protects_writers
from dbt_contracts_gen.compare.claims import Claim, Strength
from dbt_contracts_gen.model.dbt_promise import SINGULAR_TEST, DbtPromise
from dbt_contracts_gen.model.promises import Length, NotNull, Opaque, PrimaryKey


class Loss(Enum):
    DROPPED = "dropped"  # nothing of its kind is left
    LOOSENED = "loosened"  # one of its kind is left, which allows more or cannot be compared
    UNCHECKED = "unchecked"  # it is still stated, but checked on fewer rows or less strictly


class GuaranteeLost(Change, frozen=True, kw_only=True):
    before: Claim
    after: Claim | None
    loss: Loss

    @property
    def is_advisory(self) -> bool:
        was = self.before.guarantee
        rewritten = isinstance(was, Opaque) and was.kind.startswith(SINGULAR_TEST)
        old, new = self.before, self.after or self.before
        is_as_strict = new.strength > Strength.ADVISORY and new.tolerance <= old.tolerance
        is_rewrite = rewritten and self.loss is Loss.LOOSENED and is_as_strict
        return old.strength is Strength.ADVISORY or is_rewrite

    @property
    def is_wider_text(self) -> bool:
        """`maxLength` is how a contract says `varchar(n)`."""
        was, source = self.before.guarantee, self.before.source
        from_contract = not isinstance(source, DbtPromise) or source.generated
        is_limit = isinstance(was, Length) and was.maximum is not None
        return from_contract and is_limit and self.loss is Loss.LOOSENED and not self.is_advisory

    def breaks(self, *kinds: type) -> bool:
        """Whether a binding guarantee of one of these kinds was dropped or loosened."""
        whole = self.before.source.guarantee
        guarantee = whole if isinstance(whole, PrimaryKey) else self.before.guarantee
        binding = not self.is_advisory and self.loss is not Loss.UNCHECKED
        return binding and not self.is_wider_text and isinstance(guarantee, kinds)

    def __str__(self) -> str:
        if self.after is None:
            return f"{self.label} no longer promises that {self.before}"
        if self.loss is Loss.UNCHECKED:
            now = self.after.caveats
            return f"{self.label} promised that {self.before}, but now with a caveat: {now}"
        return f"{self.label} promised that {self.before}, and now that {self.after}"

    @property
    def facts(self) -> tuple[str, ...]:
        return self.before.identity, self.after.identity if self.after else ""


class GuaranteeGained(Change, frozen=True, kw_only=True):
    after: Claim
    on_new_column: bool

    @property
    def may_reject_rows(self) -> bool:
        if self.after.strength is not Strength.CHECKED:
            return False
        # A model fills its own new column; whoever writes a source or a topic does not know of it.
        written_by_others = self.model is not None and protects_writers(self.model)
        required = isinstance(self.after.guarantee, NotNull)
        return not self.on_new_column or (written_by_others and required)


class ValuesChanged(Change, frozen=True, kw_only=True):
    added: tuple[str, ...]
    removed: tuple[str, ...]
