from django.urls import path

from scheduling import views

urlpatterns = [
    path("uploads/", views.upload, name="upload"),
    path("uploads/template.<ending>", views.template, name="template"),
    path("uploads/<int:pk>/", views.detail, name="upload-detail"),
    path("uploads/<int:pk>/act/", views.act, name="upload-act"),
    path("uploads/<int:pk>/problems.csv", views.problems, name="upload-problems"),
]
