from rest_framework import serializers

from annotator.neural.models import MOST_MINUTES, NeuralSettings


class NeuralSettingsSerializer(serializers.ModelSerializer):
    class Meta:
        model = NeuralSettings
        fields = ["encoder", "minutes"]


class BudgetSerializer(serializers.Serializer):
    minutes = serializers.IntegerField(
        min_value=0, max_value=MOST_MINUTES, required=False, help_text="Estimate for this budget."
    )


class RetaggingSerializer(serializers.Serializer):
    minutes = serializers.IntegerField(min_value=1, max_value=MOST_MINUTES)


class RoundEstimateSerializer(serializers.Serializer):
    measured = serializers.BooleanField(help_text="False: the speeds of two ordinary cores.")
    training_minutes = serializers.FloatField()
    tagging_minutes = serializers.FloatField()
    characters = serializers.IntegerField(help_text="What it would tag in that time.")
    share = serializers.FloatField(help_text="Of the text that is not in the seeds.")
    characters_per_minute = serializers.IntegerField()
    minutes_for_everything = serializers.FloatField()


class NeuralStatusSerializer(serializers.Serializer):
    encoder = serializers.CharField()
    minutes = serializers.IntegerField()
    available = serializers.BooleanField(help_text="Whether a neural worker is running.")
    trained = serializers.BooleanField()
    live = serializers.CharField(allow_null=True, help_text="None unless it beats the quick model.")
    tagged_characters = serializers.IntegerField(help_text="By the live neural model.")
    error = serializers.CharField(allow_null=True, help_text="Why the last training failed.")
    estimate = RoundEstimateSerializer()
