"""`{% clipaha %}…{% endclipaha %}` opts in the forms that a template writes by hand."""

from django import template
from django.utils.safestring import SafeString, mark_safe

from clipaha.django.markup import Plan, opt_in
from clipaha.django.names import AnyUser
from clipaha.django.password_forms import account_of

register = template.Library()


@register.simple_block_tag(takes_context=True)
def clipaha(context: template.Context, content: str, user: AnyUser = None) -> SafeString:
    """A form with no input for a name is for `user`, the context's form's user, or the visitor."""
    visitor = getattr(getattr(context, "request", None), "user", None)
    user = user or account_of(context.get("form")) or (getattr(visitor, "pk", None) and visitor)
    return mark_safe(opt_in(content, [Plan(user)], _refuse))


def _refuse(name: str) -> None:
    raise template.TemplateSyntaxError(f"{{% clipaha %}} must go around the <form> of {name!r}.")
