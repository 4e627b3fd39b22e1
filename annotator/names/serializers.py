from rest_framework import serializers

from annotator.entities.serializers import BriefEntitySerializer, Labelled
from annotator.names.models import Proposal
from annotator.names.selectors import Order


class NameQuerySerializer(Labelled):
    needs_label = False
    search = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="A part of the name."
    )
    order = serializers.ChoiceField(Order.values, required=False, allow_blank=True)


class NameSerializer(Labelled):
    id = serializers.IntegerField()
    text = serializers.CharField()
    count = serializers.IntegerField()
    documents = serializers.IntegerField()
    checked = serializers.IntegerField(help_text="Mentions that people have tagged or confirmed.")
    share_checked = serializers.FloatField()
    disagreements = serializers.IntegerField(help_text="Places where people tag it otherwise.")
    entities = BriefEntitySerializer(many=True, help_text="Those that have it as an alias.")


class AppearanceSerializer(serializers.Serializer):
    id = serializers.IntegerField(help_text="The document's.")
    name = serializers.CharField()
    count = serializers.IntegerField()
    settled = serializers.BooleanField(help_text="A person has said whom it means here.")
    entity = BriefEntitySerializer(allow_null=True)


class ProposedNameSerializer(serializers.ModelSerializer):
    class Meta:
        model = Proposal
        fields = ["id", "text", "label", "count", "dismissed"]
        read_only_fields = ["text", "label", "count"]
