from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0007_assistant_tokens'),
    ]

    operations = [
        migrations.AddField(
            model_name='charge',
            name='unpriced_tokens',
            field=models.BigIntegerField(db_default=0),
        ),
    ]
