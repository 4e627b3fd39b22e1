from django.contrib.auth import views as auth
from django.urls import include, path
from django.views.decorators.cache import cache_control
from django.views.i18n import set_language

from frontend.views import (
    accounts,
    batches,
    corpus,
    desk,
    documents,
    guideline,
    labels,
    lifecycle,
    manual,
    models,
    names,
    overview,
    people,
    planning,
    projects,
    pruned_models,
    reading,
    releases,
    review,
    search,
    translations,
)

project_pages = [
    path("", overview.overview, name="dashboard"),
    path("desk/", desk.desk, name="desk"),
    path("my-work/", desk.my_work, name="my-work"),
    path("jobs/", projects.jobs_panel, name="jobs-panel"),
    path("my-work/feedback/", review.my_feedback, name="my-feedback"),
    path("review/", review.disputes, name="review"),
    path("review/sentences/<id:sentence_id>/", review.adjudication, name="adjudication"),
    path("review/flags/", review.flags, name="flags"),
    path("review/unreachable/", review.unreachable, name="unreachable"),
    path("review/agreement/", review.agreement, name="agreement"),
    path("review/students/", review.students, name="student-quality"),
    path("review/doubts/", review.doubts, name="doubts"),
    path("documents/<id:document_id>/", reading.document, name="reading"),
    path("sentences/<id:sentence_id>/", reading.sentence_in_document, name="reading-at"),
    path("corpus/", corpus.corpus, name="corpus"),
    path("corpus/<id:import_id>/", corpus.preview, name="preview"),
    path("batches/", batches.batches, name="batches"),
    path("documents/", documents.documents, name="documents"),
    path("documents/<id:document_id>/edit/", documents.edit, name="edit-document"),
    path("releases/", releases.releases, name="releases"),
    path("export/", corpus.export, name="export"),
    path("models/", models.models, name="models"),
    path("models/pruned/", pruned_models.pruned_models, name="pruned-models"),
    path("word-lists/", models.word_lists, name="word-lists"),
    path("models/errors/", planning.errors, name="errors"),
    path("outlook/", planning.outlook, name="outlook"),
    path("names/", names.names, name="names"),
    path("names/proposed/", names.proposed, name="proposed-names"),
    path("names/entities/", names.entities, name="entities"),
    path("names/entities/<id:entity_id>/", names.entity, name="entity"),
    path("search/", search.search, name="search"),
    path("search/fix/", search.fix_preview, name="fix-preview"),
    path("search/fixes/", search.fixes, name="fixes"),
    path("search/queue/", search.queue_preview, name="queue-preview"),
    path("search/queued/<id:job_id>/", search.queued, name="queued"),
    path("guideline/", guideline.guideline, name="guideline"),
    path("guideline/<id:number>/", guideline.version, name="guideline-version"),
    path("guideline/<id:number>/edit/", guideline.edit, name="edit-guideline"),
    path("guideline/ruling/", guideline.new_ruling, name="new-ruling"),
    path("questions/", guideline.questions, name="questions"),
    path("questions/<id:question_id>/ruling/", guideline.new_ruling, name="new-ruling"),
    path("people/", people.people, name="people"),
    path("people/<id:member_id>/", people.person, name="person"),
    path("labels/", labels.labels, name="labels"),
    path("labels/<id:label_id>/merge/", labels.merge, name="merge-label"),
    path("labels/<id:label_id>/split/", labels.split, name="split-label"),
    path("settings/", projects.settings, name="settings"),
    path("log/", projects.audit_log, name="audit-log"),
    path("life/", lifecycle.manage, name="project-life"),
]

catalogue = translations.Catalogue.as_view()

urlpatterns = [
    path("api/v1/", include("annotator.urls")),
    path("", projects.home, name="home"),
    path("projects/<id:project_id>/", include(project_pages)),
    path("login/", accounts.LoginView.as_view(), name="login"),
    path("password/", accounts.own_password, name="own-password"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("account/", accounts.AccountView.as_view(), name="account"),
    path("setup/<slug:token>/", accounts.set_up, name="setup"),
    path("join/<slug:token>/", accounts.join, name="join"),
    path("manual/<path:name>", manual.manual, name="manual"),
    path("language/", set_language, name="set-language"),
    path("translations.js", cache_control(no_cache=True)(catalogue), name="translations"),
]

handler400 = "frontend.views.errors.bad_request"
handler403 = "frontend.views.errors.forbidden"
handler404 = "frontend.views.errors.not_found"
handler500 = "frontend.views.errors.server_error"
